#include "aligner/graph.h"

#include <stdlib.h>
#include <string.h>

#define LOG_PRIOR_OF_PAUSE_AT_SPACE (-5)
#define LOG_PRIOR_OF_PAUSE_ELSEWHERE (-7)

enum {
    ANY_NEIGHBOUR = UINT16_MAX,
    MAX_NEIGHBOURS = TP_MAX_PRONUNCIATIONS + 1, /* a word's pronunciations, and a pause */
    MAX_UNKNOWN_STATES = 40,
    PAUSE_STATES = 6 /* a shorter silence within speech is a consonant's closure */
};

/* A phone or a pause. It has a copy of its states for each pair of units that may stand before and after it. */
typedef struct tp_graph_node {
    tp_context context;
    uint32_t phone, word; /* a pause has the word that follows it */
    uint32_t n_states, first_state;
    bool starts_word, ends_word;
    float log_prior;
    uint16_t sides[2][MAX_NEIGHBOURS], n_sides[2];
} node;

tp_context tp_phone_context(const tp_acoustic_model *model, const char *phone, tp_buf *name) {
    uint8_t tone = tp_unit_name((tp_model_kind)model->kind, phone, name);
    size_t index = tp_names_find(&model->unit_names, tp_buf_text(name));
    return (tp_context){.unit = index == TP_NO_INDEX ? TP_UNIT_ANY : (uint16_t)(TP_FIRST_PHONE_UNIT + index),
                        .tone = tone};
}

static float log_prior_of_pause(const tp_pronunciation *t, size_t word) {
    if (word == 0 || word == t->n_words || t->words[word].gap == TP_GAP_PUNCTUATION) return 0;
    return t->words[word].gap == TP_GAP_SPACE ? LOG_PRIOR_OF_PAUSE_AT_SPACE : LOG_PRIOR_OF_PAUSE_ELSEWHERE;
}

static void add_pause(tp_graph *g, const tp_pronunciation *t, size_t word) {
    bool is_outer = word == 0 || word == t->n_words;
    g->nodes[g->n_nodes++] = (node){.phone = TP_NO_PHONE,
                                    .word = (uint32_t)word,
                                    .n_states = is_outer ? 1 : PAUSE_STATES,
                                    .log_prior = log_prior_of_pause(t, word)};
}

/* A letter's sound follows its place in the word, as with English's final e. Places that are alike have near numbers.
 */
static uint8_t place_in_word(uint32_t index, uint32_t count) {
    enum { FIRST = 1, SECOND, INNER, THIRD_LAST, SECOND_LAST, LAST, LAST_OF_FEW, ONLY, FIRST_OF_FEW, SECOND_OF_THREE };
    if (count <= 3)
        return count == 1 ? ONLY : index + 1 == count ? LAST_OF_FEW : index == 0 ? FIRST_OF_FEW : SECOND_OF_THREE;
    if (index < 2) return (uint8_t)(FIRST + index);
    return count - index > 3 ? INNER : (uint8_t)(LAST + 1 - (count - index));
}

static void add_variant(tp_graph *g, const tp_acoustic_model *model, const tp_pronunciation *t, size_t word,
                        const tp_variant *variant) {
    for (uint32_t i = 0; i < variant->n_phones; i++) {
        const char *label = tp_pronunciation_label(t, t->phones[variant->first_phone + i].label);
        node n = {.context = tp_phone_context(model, label, &g->name),
                  .phone = variant->first_phone + i,
                  .word = (uint32_t)word,
                  .n_states = TP_N_POSITIONS,
                  .starts_word = i == 0,
                  .ends_word = i + 1 == variant->n_phones,
                  .log_prior = i == 0 ? variant->log_prior : 0};
        if (model->kind == TP_MODEL_OF_LETTERS && n.context.tone == 0)
            n.context.tone = place_in_word(i, variant->n_phones);
        if (n.context.unit == TP_UNIT_ANY) {
            uint32_t n_states = 3 * t->words[word].n_letters; /* which keeps its neighbours from squeezing it */
            n.n_states = n_states < 2 ? 2 : n_states > MAX_UNKNOWN_STATES ? MAX_UNKNOWN_STATES : n_states;
            g->n_unheard += strcmp(label, TP_UNKNOWN_PHONE) != 0;
        }
        g->nodes[g->n_nodes++] = n;
    }
}

/* The first node after `after` that may follow `from`, or NULL. A `from` of NULL is the start. */
static node *next_follower(const tp_graph *g, const node *from, node *after) {
    node *end = g->nodes + g->n_nodes, *n = after ? after + 1 : g->nodes;
    bool is_pause = from && from->phone == TP_NO_PHONE;
    if (from && !is_pause && !from->ends_word) return after == from ? n : NULL;
    uint32_t word = !from ? 0 : from->word + !is_pause;
    for (; n < end && n->word <= word; n++)
        if (n->word == word && (n->starts_word || n->phone == TP_NO_PHONE)) return n;
    return NULL;
}

static uint16_t as_neighbour(const node *n) {
    return n ? n->context.unit : TP_UNIT_PAUSE;
}

static void add_side(const tp_acoustic_model *model, node *n, tp_question side, uint16_t unit) {
    if (!tp_model_has_contexts(model)) unit = ANY_NEIGHBOUR;
    if (n->context.unit < TP_FIRST_PHONE_UNIT) unit = ANY_NEIGHBOUR;
    for (int i = 0; i < n->n_sides[side]; i++)
        if (n->sides[side][i] == unit) return;
    n->sides[side][n->n_sides[side]++] = unit;
}

/* The ends of the clip count as pauses, and a pause is among the neighbours there anyway. */
static void find_neighbours(tp_graph *g, const tp_acoustic_model *model) {
    add_side(model, &g->nodes[0], TP_ASK_LEFT, TP_UNIT_PAUSE);
    add_side(model, &g->nodes[g->n_nodes - 1], TP_ASK_RIGHT, TP_UNIT_PAUSE);
    g->n_states = 1;
    for (node *from = g->nodes; from < g->nodes + g->n_nodes; from++) {
        for (node *to = from; (to = next_follower(g, from, to));) {
            add_side(model, from, TP_ASK_RIGHT, as_neighbour(to));
            add_side(model, to, TP_ASK_LEFT, as_neighbour(from));
        }
        from->first_state = (uint32_t)g->n_states;
        g->n_states += (size_t)from->n_states * from->n_sides[TP_ASK_LEFT] * from->n_sides[TP_ASK_RIGHT];
    }
}

static void add_arc(tp_graph *g, uint32_t to, float log_prior) {
    if (g->n_arcs == g->arcs_capacity && !tp_grow(&g->arcs, &g->arcs_capacity, g->n_arcs + 1, sizeof *g->arcs))
        g->failed = true;
    else
        g->arcs[g->n_arcs++] = (tp_arc){to, TP_PRIOR_WEIGHT * log_prior};
}

static bool matches(uint16_t side, const node *neighbour) {
    return side == ANY_NEIGHBOUR || side == as_neighbour(neighbour);
}

/* Arcs out of the copy of `from` that expects `right` to come next. */
static void add_exits(tp_graph *g, node *from, uint16_t right, float log_prior) {
    for (node *to = from; (to = next_follower(g, from, to));) {
        if (!matches(right, to)) continue;
        uint32_t state = to->first_state;
        for (int l = 0; l < to->n_sides[TP_ASK_LEFT]; l++)
            for (int r = 0; r < to->n_sides[TP_ASK_RIGHT]; r++, state += to->n_states)
                if (matches(to->sides[TP_ASK_LEFT][l], from)) add_arc(g, state, log_prior + to->log_prior);
    }
}

static void add_copy(tp_graph *g, const tp_acoustic_model *model, node *n, tp_context context, uint32_t first) {
    bool is_phone = context.unit >= TP_FIRST_PHONE_UNIT;
    bool ends_clip = n == &g->nodes[g->n_nodes - 1] || (n->ends_word && n->word + 1 == g->nodes[g->n_nodes - 1].word);
    for (uint32_t i = 0; i < n->n_states; i++) {
        bool is_last = i + 1 == n->n_states;
        context.position = is_phone ? (uint8_t)i : 0;
        tp_state *state = &g->states[first + i];
        *state = (tp_state){.mixture = tp_model_mixture(model, context),
                            .first_arc = (uint32_t)g->n_arcs,
                            .frames_to_end = ends_clip && (is_last || is_phone) ? 0 : UINT32_MAX - 1,
                            .phone = n->phone,
                            .word = n->word,
                            .context = context};
        if (!is_last) add_arc(g, first + i + 1, 0);
        if (is_last || is_phone)
            add_exits(g, n, context.right, is_last ? 0 : tp_log_prior_of_skip(model) * (float)(n->n_states - 1 - i));
        state->n_arcs = (uint32_t)g->n_arcs - state->first_arc;
    }
}

static void add_states(tp_graph *g, const tp_acoustic_model *model) {
    add_exits(g, NULL, ANY_NEIGHBOUR, 0);
    g->states[0] = (tp_state){.n_arcs = (uint32_t)g->n_arcs, .frames_to_end = UINT32_MAX - 1, .phone = TP_NO_PHONE};
    for (node *n = g->nodes; n < g->nodes + g->n_nodes; n++) {
        uint32_t state = n->first_state;
        tp_context context = n->context;
        for (int l = 0; l < n->n_sides[TP_ASK_LEFT]; l++)
            for (int r = 0; r < n->n_sides[TP_ASK_RIGHT]; r++, state += n->n_states) {
                context.left = n->sides[TP_ASK_LEFT][l];
                context.right = n->sides[TP_ASK_RIGHT][r];
                add_copy(g, model, n, context, state);
            }
    }
}

static void measure_distances(tp_graph *g) {
    g->longest_arc = 0;
    for (size_t i = g->n_states; i-- > 0;) {
        tp_state *state = &g->states[i];
        for (uint32_t a = 0; a < state->n_arcs; a++) {
            uint32_t to = g->arcs[state->first_arc + a].to, through = 1 + g->states[to].frames_to_end;
            if (to - i > g->longest_arc) g->longest_arc = to - i;
            if (through < state->frames_to_end) state->frames_to_end = through;
        }
    }
}

tp_status tp_graph_build(const tp_acoustic_model *model, const tp_pronunciation *t, tp_graph *g, tp_error *err) {
    g->n_nodes = g->n_arcs = g->n_unheard = 0;
    g->failed = false;
    tp_buf_clear(&g->name);
    if (!tp_grow(&g->nodes, &g->nodes_capacity, t->n_phones + t->n_words + 1, sizeof *g->nodes))
        return tp_fail_memory(err);
    for (size_t word = 0; word < t->n_words; word++) {
        add_pause(g, t, word);
        for (uint32_t i = 0; i < t->words[word].n_variants; i++)
            add_variant(g, model, t, word, &t->variants[t->words[word].first_variant + i]);
    }
    add_pause(g, t, t->n_words);
    TP_TRY(tp_buf_status(&g->name, err));
    find_neighbours(g, model);
    if (g->n_states > INT32_MAX || !tp_grow(&g->states, &g->states_capacity, g->n_states, sizeof *g->states))
        return tp_fail_memory(err);
    add_states(g, model);
    if (g->failed) return tp_fail_memory(err);
    measure_distances(g);
    return TP_OK;
}

void tp_graph_free(tp_graph *graph) {
    free(graph->states);
    free(graph->arcs);
    free(graph->nodes);
    tp_buf_free(&graph->name);
    *graph = (tp_graph){0};
}
