#include "hydra/groups.h"

#include <stdlib.h>

static tp_status check_form(const tp_group_choice *choice, tp_error *err) {
    if (choice->action == TP_ACTION_FORCE)
        return tp_fail_choice(choice, err, "Hydra takes no ++ before the config group %s; write one + or none",
                              choice->key.data);
    tp_node_kind kind = choice->option ? choice->option->node.kind : TP_NODE_STRING;
    if (kind == TP_NODE_STRING || (kind == TP_NODE_LIST && choice->action != TP_ACTION_DELETE)) return TP_OK;
    return tp_fail_choice(choice, err,
                          "Hydra takes %s for a config group, as a folder has that name; give the name of a file in it",
                          choice->key.data);
}

tp_status tp_group_choices_read(tp_config *config, tp_group_choices *choices, tp_error *err) {
    for (size_t i = 0; i < choices->n_overrides; i++) {
        if (!tp_grow(&choices->items, &choices->capacity, choices->count + 1, sizeof *choices->items))
            return tp_fail_memory(err);
        tp_group_choice *choice = &choices->items[choices->count];
        *choice = (tp_group_choice){0};
        TP_TRY(tp_group_choice_parse(config, choices->overrides[i], choice, err));
        if (!choice->override) continue;
        choices->count++;
        TP_TRY(check_form(choice, err));
        tp_strings_add(&config->chosen, "%s", choice->override);
    }
    return tp_strings_status(&config->chosen, err);
}

/* The last change wins, and a deletion beats them all. */
tp_status tp_group_choices_take(tp_group_choices *choices, const char *key, const tp_tree *option,
                                const tp_group_choice *added, const tp_group_choice **chosen, tp_error *err) {
    *chosen = NULL;
    for (size_t i = 0; i < choices->count; i++) {
        tp_group_choice *choice = &choices->items[i];
        if (strcmp(choice->key.data, key) != 0 || choice == added) continue;
        if (choice->action == TP_ACTION_ADD)
            return tp_fail_choice(choice, err, "the defaults list has %s already; remove the +", key);
        if (choice->action != TP_ACTION_CHANGE) continue;
        choice->is_used = true;
        *chosen = choice;
    }
    const char *name = (*chosen ? (*chosen)->option : option)->node.text;
    for (size_t i = 0; i < choices->count; i++) {
        tp_group_choice *choice = &choices->items[i];
        if (choice->action != TP_ACTION_DELETE || strcmp(choice->key.data, key) != 0) continue;
        if (choice->option && strcmp(choice->option->node.text, name) != 0) continue;
        choice->is_used = true;
        *chosen = choice;
    }
    return TP_OK;
}

static bool is_own_package(const char *group, const char *package) {
    for (; *group && (*group == '/' ? '.' : *group) == *package; group++) package++;
    return !*group && !*package;
}

/* An entry's key names its package only if that is not the group's own. */
tp_status tp_group_choices_find(tp_group_choices *choices, const char *group, const char *package,
                                const tp_tree *option, const tp_group_choice **chosen, tp_error *err) {
    tp_buf key = {0};
    tp_buf_append(&key, group, strlen(group) - 1);
    if (!is_own_package(group, package)) {
        if (!*package) package = "_global_.";
        tp_buf_printf(&key, "@%.*s", (int)strlen(package) - 1, package);
    }
    tp_status status = tp_buf_status(&key, err);
    if (status == TP_OK) status = tp_group_choices_take(choices, tp_buf_text(&key), option, NULL, chosen, err);
    tp_buf_free(&key);
    return status;
}

tp_status tp_group_choices_check_used(const tp_group_choices *choices, const char *path, tp_error *err) {
    for (size_t i = 0; i < choices->count; i++) {
        const tp_group_choice *choice = &choices->items[i];
        if (choice->is_used || choice->action == TP_ACTION_ADD) continue;
        return tp_fail_choice(choice, err, "the defaults list of %s has no such entry for that config group; %s", path,
                              choice->action == TP_ACTION_DELETE ? "leave the override out"
                                                                 : "put + before the override to add one");
    }
    return TP_OK;
}

void tp_group_choices_free(tp_group_choices *choices) {
    for (size_t i = 0; i < choices->count; i++) tp_buf_free(&choices->items[i].key);
    free(choices->items);
}
