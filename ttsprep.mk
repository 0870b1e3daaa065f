# Data builds with GNU make 4.2 or later: docs/make.md
#
#   include ttsprep.mk
#   $(call ttsprep_build,out/voice,train.jsonl --val val.jsonl sample_rate=22050)
#
# $(call ttsprep_build,DIR,ARGUMENTS) makes the rule for DIR/build.json, and adds it to the target `datasets`.
#     DIR is taken as it is. ARGUMENTS are build's: quotes and backslashes group them, and nothing else is special.
# $(call ttsprep_quote,TEXT) is TEXT as one argument, here or in a recipe.
# $(call ttsprep_output,DIR) is DIR/build.json spelled as a prerequisite, and ttsprep_target spells it as a target.

ifndef ttsprep_build

ifneq ($(filter 3.% 4.0 4.1,$(MAKE_VERSION)),)
$(error ttsprep.mk needs GNU make 4.2 or later, and this is $(MAKE_VERSION))
endif

# The command, and options such as -j 4 or --quiet, which do not change the result and so cause no rebuild.
TTSPREP ?= ttsprep
TTSPREP_FLAGS ?=

ttsprep_empty :=
ttsprep_space := $(ttsprep_empty) $(ttsprep_empty)
ttsprep_tab := $(ttsprep_empty)	$(ttsprep_empty)
ttsprep_comma := ,
define ttsprep_newline


endef

ttsprep_quote = '$(subst ','\'',$1)'
ttsprep_starts_with = $(findstring $(ttsprep_newline)$1,$(ttsprep_newline)$2)
ttsprep_differs = $(subst x$1,,x$2)$(subst x$2,,x$1)

# The same spelling as the depfile's, in src/commands/build/depfile.c.
ttsprep_backslash = $(subst $1,\$1,$2)
ttsprep_escape_globs = $(subst *,\*,$(subst ?,\?,$(subst [,\[,$1)))
ttsprep_escape = $(call ttsprep_backslash,$(ttsprep_space),$(subst :,\:,$(subst ;,\;,$(call ttsprep_escape_globs,$1))))
ttsprep_dotted = $(if $(call ttsprep_starts_with,/,$1),,./)$1
ttsprep_file = $(call ttsprep_escape,$(subst //build.json,/build.json,$(call ttsprep_dotted,$1)/build.json))
# A folder that make cannot name gets a phony target, so its build runs every time and finds for itself what is new.
ttsprep_is_unspellable = $(findstring \,$1)$(findstring $(ttsprep_tab),$1)$(call ttsprep_starts_with,./~,$(call ttsprep_dotted,$1))
ttsprep_nameable = $(if $(call ttsprep_is_unspellable,$1),ttsprep-phony/$(subst $(ttsprep_tab),_,$(subst \,_,$1)),$1)
ttsprep_target = $(subst %,\%,$(call ttsprep_file,$(call ttsprep_nameable,$1)))
ttsprep_output = $(subst |,\|,$(call ttsprep_file,$(call ttsprep_nameable,$1)))

# What make knows of a folder is kept in it, so it goes when the folder does.
ttsprep_depfile = $(call ttsprep_dotted,$1)/.ttsprep/make.d
ttsprep_record = $(call ttsprep_dotted,$1)/.ttsprep/make.arguments
ttsprep_is_stale = $(or $(call ttsprep_is_unspellable,$1),$(call ttsprep_differs,$2,$(file <$(call ttsprep_record,$1))))

# xargs splits the arguments, as it honours quotes but expands nothing. They are recorded only after a success.
define ttsprep_recipe
@rm -f $(call ttsprep_quote,$(call ttsprep_record,$1))
printf %s $(call ttsprep_quote,$2) | xargs $(TTSPREP) build $(TTSPREP_FLAGS) -o $(call ttsprep_quote,$1) --depfile $(call ttsprep_quote,$(call ttsprep_depfile,$1))
@printf %s $(call ttsprep_quote,$2) >$(call ttsprep_quote,$(call ttsprep_record,$1))
endef

# For eval, with a serial number. The user's text is only ever referred to, so it is never parsed as a makefile.
define ttsprep_rules
ttsprep_dir_$1 := $$1
ttsprep_arguments_$1 := $$2
.PHONY: datasets ttsprep-always
datasets: $$(call ttsprep_output,$$1)
$$(call ttsprep_target,$$1): $$(if $$(call ttsprep_is_stale,$$1,$$2),ttsprep-always)
	$$(call ttsprep_recipe,$$(ttsprep_dir_$1),$$(ttsprep_arguments_$1))
endef

ttsprep_serials :=
define ttsprep_declare
$(if $(and $1,$2),,$(error ttsprep_build needs an output folder and build's arguments))
$(if $(call ttsprep_starts_with,$(ttsprep_space),$1),$(error ttsprep_build: remove the space before "$1"))
$(if $(findstring $(ttsprep_newline),$1$2),$(error ttsprep_build: the folder and arguments must be on one line))
$(foreach n,$(ttsprep_serials),$(if $(call ttsprep_differs,$1,$(ttsprep_dir_$n)),,$(error ttsprep_build: $1 is built twice)))
$(eval ttsprep_serials += $(words $(ttsprep_serials)))
$(eval $(call ttsprep_rules,$(lastword $(ttsprep_serials))))
$(eval $(file <$(call ttsprep_depfile,$1)))
endef

# call splits at commas, as in features=[pitch,energy], so the pieces are joined again.
ttsprep_piece = $(if $1,$(ttsprep_comma)$1)
ttsprep_pieces = $2$(call ttsprep_piece,$3)$(call ttsprep_piece,$4)$(call ttsprep_piece,$5)$(call ttsprep_piece,$6)$(call ttsprep_piece,$7)$(call ttsprep_piece,$8)$(call ttsprep_piece,$9)
ttsprep_build = $(if $(10),$(error ttsprep_build: too many commas; put the arguments in a variable))$(strip $(call ttsprep_declare,$1,$(ttsprep_pieces)))

endif
