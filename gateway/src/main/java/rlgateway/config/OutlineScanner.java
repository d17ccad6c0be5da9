package rlgateway.config;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads one file ahead of the HOCON parser, for what that would pass over in silence or tell badly: a setting that
 * replaces another, blocks that merge, a value that needs quotes.
 */
final class OutlineScanner {
    private static final int DEEPEST = 32;
    private static final String RESERVED = "$:=+`^?!@*&\\";
    private static final String CURLY_QUOTES = "\u201C\u201D\u2018\u2019";
    private static final String VALUE_END = "\n,}]";
    private static final Pattern STATEMENT_END = Pattern.compile(";(?:[\\s,}\\]#]|//|\\z)");
    /** What YAML has on the line below {@code name:}, and HOCON never. */
    private static final Pattern YAML_NESTING = Pattern.compile("- |[\\w.-]{1,64}:\\s");

    private static final String NOT_YAML =
            "this looks like YAML, but the file must be HOCON; write NAME = VALUE, blocks within { } and lists within [ ]";

    private final HoconFiles files;
    private final HoconText text;

    OutlineScanner(HoconFiles files, HoconText text) {
        this.files = files;
        this.text = text;
    }

    /** @param path where the file is included */
    void scan(Outline into, KeyPath path) {
        text.skipBlank();
        if (text.sees("---")) {
            files.abandon(text.place(), NOT_YAML);
        }
        text.take("{");
        fields(into, path);
    }

    private void fields(Outline block, KeyPath path) {
        while (startsItem()) {
            if (text.takeWord("include")) {
                include(block, path);
            } else {
                field(block, path);
            }
        }
    }

    private boolean startsItem() {
        do {
            text.skipBlank();
        } while (text.take(","));
        return !text.atEnd() && !text.atOneOf("}]") && !files.abandoned();
    }

    private void include(Outline block, KeyPath path) {
        Place place = text.place();
        text.skipBlank();
        String wrappers = text.until("\"\n");
        String name = text.sees("\"") ? text.quoted() : null;
        text.until(VALUE_END + "#/");
        if (name == null) {
            files.syntaxError(place, "include", "names no file; put the file's name in double quotes");
        } else if (wrappers.contains("url") || wrappers.contains("classpath") || name.matches("\\w{2,}:/.*")) {
            files.syntaxError(place, "include", "only files can be included; save it, and name the file");
        } else {
            files.include(place, name, block, path);
        }
    }

    private void field(Outline block, KeyPath parent) {
        Place place = text.place();
        List<String> keys = text.path("=:{[" + VALUE_END);
        if (parent.depth() + keys.size() > DEEPEST) {
            files.abandon(place, "settings nest more than " + DEEPEST + " deep; check the brackets");
            return;
        }
        text.skipBlank();
        boolean colon = text.sees(":");
        boolean appends = text.take("+=");
        if (!appends && !text.take("=") && !text.take(":") && !text.sees("{")) {
            // No field: the parser will say so, but not why.
            if (keys.get(keys.size() - 1).endsWith(";")) {
                files.syntaxError(place, "", "this looks like nginx's syntax; write NAME = VALUE, with no semicolon");
            }
            text.take("[");
            return;
        }
        text.skipBlank();
        if (colon && text.place().line() > place.line() && text.sees(YAML_NESTING)) {
            files.abandon(place, NOT_YAML);
            return;
        }
        Outline owner = block;
        KeyPath path = parent;
        for (String key : keys.subList(0, keys.size() - 1)) {
            path = path.key(key);
            owner = blockAt(owner, key, path, place);
        }
        String key = keys.get(keys.size() - 1);
        path = path.key(key);
        Outline earlier = owner.child(key);
        if (appends) {
            Outline list = earlier == null ? files.outline(place) : earlier;
            list.form(Outline.Form.VALUE);
            owner.put(key, list);
            files.countSubstitution(place);
            element(list, path);
        } else if (text.sees("{")) {
            value(blockAt(owner, key, path, place), path, null);
        } else {
            Outline value = files.outline(place);
            if (!value(value, path, earlier) && earlier != null) {
                files.replaced(path, earlier.place(), place);
            }
            owner.put(key, value);
        }
    }

    /** The block that more settings are about to join. */
    private Outline blockAt(Outline owner, String key, KeyPath path, Place place) {
        Outline earlier = owner.child(key);
        if (earlier != null && earlier.form() != Outline.Form.VALUE) {
            return earlier;
        }
        if (earlier != null) {
            files.replaced(path, earlier.place(), place);
        }
        Outline block = files.outline(place);
        owner.put(key, block);
        return block;
    }

    private void element(Outline list, KeyPath path) {
        Outline element = files.outline(text.place());
        list.elements().add(element);
        if (path.depth() >= DEEPEST) {
            files.abandon(text.place(), "settings nest more than " + DEEPEST + " deep; check the brackets");
        } else {
            value(element, path.element(), null);
        }
    }

    /** @return whether the value builds on the earlier one of its key, or falls back to it */
    private boolean value(Outline value, KeyPath path, @Nullable Outline earlier) {
        boolean builds = false;
        boolean onlyOptional = true;
        boolean afterBlock = false;
        while (!text.atEnd() && !text.atOneOf(VALUE_END) && !text.atComment() && !files.abandoned()) {
            onlyOptional &= text.sees("${?");
            Place place = text.place();
            if (text.take("{")) {
                block(value, path, place, afterBlock);
                afterBlock = true;
            } else if (text.take("${")) {
                builds |= substitution(value, path, earlier);
            } else {
                value.form(Outline.Form.VALUE);
                literal(value, path, place);
            }
            text.skipSpacesInLine();
        }
        return builds || onlyOptional;
    }

    private void block(Outline value, KeyPath path, Place place, boolean afterBlock) {
        if (afterBlock) {
            files.error(place, path, "HOCON merges { } { } on one line into one block; put a comma between them");
        }
        value.form(Outline.Form.BLOCK);
        fields(afterBlock ? files.outline(place) : value, path);
        close(place, path, "{", "}");
    }

    private boolean substitution(Outline value, KeyPath path, @Nullable Outline earlier) {
        boolean optional = text.take("?");
        text.skipSpacesInLine();
        List<String> target = text.path(VALUE_END);
        text.take("}");
        files.substitution(text.place(), path, target, optional);
        if (value.isImplied()) {
            value.form(Outline.Form.SUBSTITUTED);
        }
        if (earlier != null && path.endsWith(target)) {
            files.extend(value, earlier);
            return true;
        }
        value.addReference(target);
        return false;
    }

    private void literal(Outline value, KeyPath path, Place place) {
        if (text.take("[")) {
            while (startsItem()) {
                element(value, path);
            }
            close(place, path, "[", "]");
        } else if (text.sees("\"")) {
            String quoted = text.quoted();
            if (quoted == null) {
                files.abandon(place, path, "a quoted value is not closed; add the closing \"");
            } else {
                value.addText(quoted.length());
            }
        } else {
            unquoted(value, path, place);
        }
    }

    private void unquoted(Outline value, KeyPath path, Place place) {
        boolean singleQuoted = text.sees("'") && value.parts() == 0;
        while (!text.atEnd() && !text.atSpace() && !text.atOneOf(VALUE_END + "\"{[") && !text.sees("${")) {
            if (text.atComment() && !text.atGluedComment()) {
                return;
            }
            if (singleQuoted || text.atOneOf(CURLY_QUOTES)) {
                files.syntaxError(
                        place, path.shown(), "has quotes that HOCON takes for text; put it in double quotes (\")");
            } else if (text.sees(";") && text.sees(STATEMENT_END)) {
                files.syntaxError(
                        place,
                        path.shown(),
                        "a semicolon ends no setting in HOCON; use a comma or line end, or double quotes if it is text");
            } else if (text.atOneOf("=")) {
                files.syntaxError(
                        place,
                        path.shown(),
                        "the value holds \"=\"; put it in double quotes, or put a comma before the next setting");
            } else if (text.atComment() || (text.atOneOf(RESERVED) && !text.sees("+"))) {
                String culprit = text.sees("//") ? "//" : String.valueOf(text.peek());
                files.syntaxError(place, path.shown(), "the value holds \"" + culprit + "\"; put it in double quotes");
            } else {
                text.next();
                value.addText(1);
                continue;
            }
            text.until(VALUE_END + " \"{[");
        }
    }

    private void close(Place opened, KeyPath path, String opening, String closing) {
        if (!text.take(closing)) {
            String found = text.atEnd()
                    ? "the file ends"
                    : "the " + text.peek() + " on line " + text.place().line();
            files.abandon(opened, path, "this " + opening + " is not closed before " + found + "; add " + closing);
        }
    }
}
