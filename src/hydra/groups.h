/* The choices that a command line makes from config groups, which change a file's `defaults` lists. */
#ifndef TP_HYDRA_GROUPS_H
#define TP_HYDRA_GROUPS_H

#include "hydra/yaml_tree.h"

/* Starts as {0}, but for the overrides. */
typedef struct {
    const char *const *overrides;
    size_t n_overrides;
    tp_group_choice *items;
    size_t count, capacity;
} tp_group_choices;

#define tp_fail_choice(choice, err, format, ...)                                                                       \
    tp_fail(err, TP_ERR_USAGE, "bad_override", "override %s: " format, (choice)->override, __VA_ARGS__)

/* Picks them out of the overrides, and lists them in config->chosen. */
tp_status tp_group_choices_read(tp_config *config, tp_group_choices *choices, tp_error *err);

/* Sets *chosen to the choice that replaces or deletes the entry `key` of a defaults list, or to NULL. `added` is the
 * choice that made the entry, or NULL if a file has it. */
tp_status tp_group_choices_take(tp_group_choices *choices, const char *key, const tp_tree *option,
                                const tp_group_choice *added, const tp_group_choice **chosen, tp_error *err);

/* The same for a file's entry, by its group ("a/b/") and its package ("a.b." or ""). */
tp_status tp_group_choices_find(tp_group_choices *choices, const char *group, const char *package,
                                const tp_tree *option, const tp_group_choice **chosen, tp_error *err);

/* Refuses a choice that met no entry. */
tp_status tp_group_choices_check_used(const tp_group_choices *choices, const char *path, tp_error *err);

void tp_group_choices_free(tp_group_choices *choices);

#endif
