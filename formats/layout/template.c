#include "formats/layout/template.h"

enum { MOST_STYLES = 3, MOST_DEPTH = 16, MOST_TAGS = 20000, MOST_TEXT = 64 << 20 };

enum tag { TAG_TEXT, TAG_WORD, TAG_IF, TAG_FOR_COLUMN, TAG_FOR_LEVEL, TAG_FOR_FILE };

/* One element, and through `next` those that follow it. */
struct template
{
    enum tag tag;
    struct place at;
    const struct template *next;
    struct span text;
    struct reference word;
    unsigned digits; /* to fill with zeros to */
    const struct style *styles[MOST_STYLES];
    struct condition when;
    const struct template *body, *other; /* `other` follows {else} or {between} */
};

struct parser {
    struct arena *mem;
    const struct layout *layout;
    const char *start, *at, *end;
    struct place place;
    unsigned depth, *tags;
    struct span closer; /* the tag that ended the last sequence; empty at the end of the text */
    struct error *err;
};

static bool is_word(struct span word, const char *name)
{
    return names_match(word, span_of(name));
}

static bool parse_sequence(struct parser *p, unsigned scope, const struct template **out);

static bool parse_text(struct parser *p, const struct node *n, unsigned scope, const struct template **out)
{
    const char *text = "";
    if (!node_text(n, &text, p->err))
        return false;
    struct parser inner = *p;
    inner.start = inner.at = text;
    inner.end = text + n->len;
    inner.place = n->at;
    inner.place.line += n->at.line && memchr(text, '\n', n->len); /* a block starts below its key */
    if (!parse_sequence(&inner, scope, out))
        return false;
    return !inner.closer.len || error_usage(p->err, inner.place, "remove it, or add the {if} or {for} that it closes",
                                            "{%.*s} is out of place", SPAN_ARGS(inner.closer));
}

static bool parse_use(struct parser *p, struct span rest, unsigned scope, struct template *t)
{
    const struct node *snippets = p->layout->snippets;
    const char *name = arena_text(p->mem, span_trim(rest));
    const struct node *snippet = node_get(snippets, name);
    t->tag = TAG_IF;
    if (snippet)
        return parse_text(p, snippet, scope, &t->body);
    const char **names = ARENA_NEW(p->mem, const char *, (snippets ? snippets->count : 0) + 1);
    for (size_t i = 0; snippets && i < snippets->count; i++)
        names[i] = snippets->items[i].key;
    error_usage(p->err, t->at, NULL, "there is no snippet `%s`", name);
    return names_suggest(p->err, names, name);
}

static bool parse_bodies(struct parser *p, unsigned scope, const char *divider, struct template *t)
{
    if (!parse_sequence(p, scope, &t->body) || (is_word(p->closer, divider) && !parse_sequence(p, scope, &t->other)))
        return false;
    return is_word(p->closer, "end") || error_usage(p->err, t->at, "close it with {end}", "this {%s} is never closed",
                                                    t->tag == TAG_IF ? "if" : "for");
}

static bool parse_for(struct parser *p, struct span rest, unsigned scope, struct template *t)
{
    static const char *const loops[] = { "column", "level", "file", NULL };
    const char *name = arena_text(p->mem, next_word(&rest));
    int loop = names_find(loops, name);
    if (loop < 0) {
        error_usage(p->err, t->at, NULL, "a template cannot go over `%s`", name);
        return names_suggest(p->err, loops, name);
    }
    t->tag = (enum tag)(TAG_FOR_COLUMN + loop);
    bool files = t->tag == TAG_FOR_FILE;
    if (scope & (files ? WITH_FILE | IN_CONSTANT : WITH_COLUMN | WITH_LEVEL))
        return error_usage(p->err, t->at, "close the outer loop first", "{for %s} cannot stand here", name);
    scope |= (unsigned)WITH_COLUMN << loop;
    struct span word = next_word(&rest);
    if (word.len && !is_word(word, "if"))
        return error_usage(p->err, t->at, "write it like {for column if key}", "`%.*s` is out of place in {for}",
                           SPAN_ARGS(word));
    return (!word.len || condition_parse(rest, scope, t->at, &t->when, p->err)) && parse_bodies(p, scope, "between", t);
}

/* {name}, {name:style:style} or {partition:3} */
static bool parse_word(struct parser *p, struct span tag, unsigned scope, struct template *t)
{
    char *rest = arena_text(p->mem, span_trim(tag));
    t->tag = TAG_WORD;
    t->styles[0] = &p->layout->styles.plain;
    if (!reference_parse(strsep(&rest, ":"), scope, p->layout->constants, t->at, &t->word, p->err))
        return false;
    for (size_t count = 0; rest;) {
        const char *name = strsep(&rest, ":");
        uint64_t digits;
        if (span_to_number(span_of(name), &digits) && digits <= NUMBER_ROOM)
            t->digits = (unsigned)digits;
        else if (count == MOST_STYLES)
            return error_usage(p->err, t->at, "use fewer", "a tag has over %d styles", MOST_STYLES);
        else if (!(t->styles[count++] = styles_find(&p->layout->styles, name, t->at, p->err)))
            return false;
    }
    return true;
}

static bool parse_tag(struct parser *p, struct span tag, unsigned scope, struct template *t)
{
    struct span rest = tag, first = next_word(&rest);
    if (is_word(first, "use"))
        return parse_use(p, rest, scope, t);
    if (is_word(first, "for"))
        return parse_for(p, rest, scope, t);
    if (!is_word(first, "if"))
        return parse_word(p, tag, scope, t);
    t->tag = TAG_IF;
    return condition_parse(rest, scope, t->at, &t->when, p->err) && parse_bodies(p, scope, "else", t);
}

static void advance(struct parser *p, const char *to)
{
    for (; p->at < to; p->at++)
        p->place.line += *p->at == '\n' && p->place.line;
}

/* A tag that writes nothing itself takes its line with it, if it stands there alone. */
static void take_own_line(const struct parser *p, struct span tag, struct span *before, const char **after)
{
    const char *line = before->data + before->len;
    while (line > before->data && line[-1] == ' ')
        line--;
    const char *name = arena_text(p->mem, next_word(&tag));
    if ((line == p->start || line[-1] == '\n') && *after < p->end && **after == '\n' &&
        names_find(NAMES("for", "if", "else", "between", "end", "use"), name) >= 0) {
        before->len = (size_t)(line - before->data);
        ++*after;
    }
}

static struct template *append(struct parser *p, const struct template ***link)
{
    struct template *t = ARENA_NEW(p->mem, struct template, 1);
    t->at = p->place;
    **link = t;
    *link = &t->next;
    return t;
}

static bool parse_sequence(struct parser *p, unsigned scope, const struct template **out)
{
    if (++p->depth > MOST_DEPTH)
        return error_usage(p->err, p->place, "a snippet must not use itself", "tags lie over %d deep", MOST_DEPTH);
    for (struct span closer = { "", 0 };;) {
        struct template *text = append(p, &out);
        const char *open = memchr(p->at, '{', (size_t)(p->end - p->at));
        bool doubled = open && open[1] == '{';
        text->text = (struct span){ p->at, (size_t)((open ? open + doubled : p->end) - p->at) };
        advance(p, open ? open + 1 + doubled : p->end);
        if (doubled)
            continue;
        if (open) {
            struct span tag = { p->at, strcspn(p->at, "}\n") };
            const char *after = tag.data + tag.len + 1;
            if (after[-1] != '}')
                return error_usage(p->err, p->place, "write {{ for the brace itself", "a { is not closed on its line");
            if (++*p->tags > MOST_TAGS)
                return error_usage(p->err, p->place, "use fewer snippets", "a template has over %d tags", MOST_TAGS);
            take_own_line(p, tag, &text->text, &after);
            struct template *t = append(p, &out);
            advance(p, after);
            if (!is_word(tag, "end") && !is_word(tag, "else") && !is_word(tag, "between")) {
                if (!parse_tag(p, tag, scope, t))
                    return false;
                continue;
            }
            closer = tag;
        }
        p->closer = closer;
        p->depth--;
        return true;
    }
}

bool template_parse(struct arena *mem, const struct layout *l, const struct node *n, unsigned scope,
                    const struct template **out, struct error *err)
{
    unsigned tags = 0;
    struct parser p = { .mem = mem, .layout = l, .tags = &tags, .err = err };
    return !n || parse_text(&p, n, scope, out);
}

struct filler {
    struct file_list files;
    struct arena scratch;
    struct buffer out, styled;
    struct error *err;
};

static bool suggest_words(struct filler *f, const struct node *words)
{
    const char *list = "";
    for (size_t i = 0; i < words->count; i++)
        list = arena_printf(&f->scratch, "%s%s%s", list, i ? ", " : "", words->items[i].key);
    return error_hint(f->err, "add it to the style's `words` in a copy of the layout, or use one of: %s", list);
}

static bool fill_word(struct filler *f, const struct template *t, const struct scene *scene)
{
    const char *text;
    arena_reset(&f->scratch);
    if (!scene_value(scene, t->word, t->at, &f->scratch, &text, f->err))
        return false;
    for (size_t len = strlen(text); len < t->digits; len++)
        text = arena_printf(&f->scratch, "0%s", text);
    for (size_t i = 0; i < MOST_STYLES && t->styles[i]; i++) {
        f->styled.len = 0;
        const struct flaw *flaw = style_write(t->styles[i], span_of(text), t->styles[i]->open, &f->styled);
        if (flaw) {
            error_usage(f->err, t->at, "change it in the job, or change the style in a copy of the layout",
                        "%s: the %s \"%s\" %s", scene->form->spec.entity, word_name(t->word.from), text, flaw->reason);
            return t->styles[i]->words && suggest_words(f, t->styles[i]->words);
        }
        text = arena_text(&f->scratch, buffer_span(&f->styled));
    }
    buffer_add_text(&f->out, text);
    return true;
}

static bool fill(struct filler *f, const struct template *t, const struct scene *scene);

static struct scene turn_of_loop(const struct filler *f, enum tag loop, const struct scene *outer, size_t i)
{
    if (loop == TAG_FOR_FILE)
        return scene_of_file(*outer, &f->files.items[i]);
    return loop == TAG_FOR_COLUMN ? scene_of_column(*outer, (int)i) : scene_of_level(*outer, (unsigned)i + 1);
}

static bool fill_loop(struct filler *f, const struct template *t, const struct scene *outer)
{
    const struct form_spec *spec = &outer->form->spec;
    const size_t counts[] = { spec->schema.count, spec->key_levels, f->files.count };
    size_t count = counts[t->tag - TAG_FOR_COLUMN];
    while (count && !condition_holds(&t->when, turn_of_loop(f, t->tag, outer, count - 1).facts))
        count--;
    for (size_t i = 0; i < count; i++) {
        struct scene scene = turn_of_loop(f, t->tag, outer, i);
        if (!condition_holds(&t->when, scene.facts))
            continue;
        bool last = i + 1 == count;
        scene.facts |= last && t->tag != TAG_FOR_FILE ? IS_LAST : 0;
        if (!fill(f, t->body, &scene) || (!last && !fill(f, t->other, &scene)))
            return false;
    }
    return true;
}

static bool fill(struct filler *f, const struct template *t, const struct scene *scene)
{
    for (bool ok = true; t; t = t->next) {
        if (t->tag == TAG_TEXT)
            buffer_add(&f->out, t->text);
        else if (t->tag == TAG_WORD)
            ok = fill_word(f, t, scene);
        else if (t->tag == TAG_IF)
            ok = fill(f, condition_holds(&t->when, scene->facts) ? t->body : t->other, scene);
        else
            ok = fill_loop(f, t, scene);
        if (!ok)
            return false;
        if (f->out.len > MOST_TEXT)
            return error_usage(f->err, t->at, "repeat less", "a template's text grows past %d MB", MOST_TEXT >> 20);
    }
    return true;
}

bool template_fill(const struct template *t, struct scene scene, struct file_list files, struct arena *mem,
                   struct span *out, struct error *err)
{
    struct filler f = { .files = files, .err = err };
    bool ok = fill(&f, t, &scene);
    *out = (struct span){ arena_text(mem, buffer_span(&f.out)), f.out.len };
    arena_free(&f.scratch);
    buffer_free(&f.out);
    buffer_free(&f.styled);
    return ok;
}
