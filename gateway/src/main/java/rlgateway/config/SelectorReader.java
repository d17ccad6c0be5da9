package rlgateway.config;

import static java.util.Objects.requireNonNullElse;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.PathRule;
import rlgateway.rules.Refusal;
import rlgateway.rules.Selector;

/** Reads which requests a location takes. */
final class SelectorReader {
    /** Rare ones are here too, so that UNLINK is not taken for a slip for UNLOCK. */
    private static final List<String> KNOWN_METHODS = List.of("""
            GET HEAD POST PUT PATCH DELETE OPTIONS TRACE CONNECT QUERY PURGE BAN PROPFIND PROPPATCH MKCOL COPY MOVE LOCK
            UNLOCK REPORT SEARCH ACL BIND UNBIND REBIND LINK UNLINK MERGE LABEL UPDATE CHECKIN CHECKOUT UNCHECKOUT
            MKACTIVITY MKCALENDAR MKWORKSPACE ORDERPATCH""".split("\\s+"));
    /** What other routers take for a wildcard or a parameter. */
    private static final Pattern PLACEHOLDER = Pattern.compile("[*{]|/:");

    private final Tables tables;
    private final Inherited<Boolean> caseSensitive;

    SelectorReader(Section defaults, Variables variables) {
        this.tables = new Tables(variables);
        this.caseSensitive = Inherited.value(defaults, "case-sensitive", Values::flag, "false");
    }

    /** Null after an error. */
    static @Nullable PathRule path(Section location) {
        String key = location.oneOf("path", "exact", "regex");
        if (key == null) {
            return location.get("path", setting -> literal(setting, false), "/");
        }
        return location.optional(
                key,
                setting -> key.equals("regex")
                        ? Regexes.compile(Values.text(setting), PathRule::regex)
                        : literal(setting, key.equals("exact")));
    }

    private static PathRule literal(Setting setting, boolean exact) {
        String text = setting.text();
        if (PLACEHOLDER.matcher(text).find()) {
            throw new Mistake("has a wildcard or parameter, which would be taken as text; use path = \"/api\" for all"
                    + " below /api, or a regex");
        }
        if (!text.equals(text.strip())) {
            throw new Mistake("starts or ends with a space; remove it");
        }
        try {
            return exact ? PathRule.exact(text) : PathRule.prefix(text);
        } catch (Refusal refusal) {
            throw new Mistake("no request can have this path; write one such as \"/api\". " + refusal.reason());
        }
    }

    Selector read(Section location, PathRule path) {
        Set<String> methods = new HashSet<>(location.nonEmptyList("methods", SelectorReader::method));
        if (methods.contains("GET")) {
            methods.add("HEAD");
        }
        return new Selector(
                location.nonEmptyList("host", SelectorReader::host).stream()
                        .distinct()
                        .toList(),
                path,
                caseSensitive.of(location),
                Set.copyOf(methods),
                requireNonNullElse(location.optional("when", tables::conditions), List.of()));
    }

    static String method(Setting setting) {
        String method = Values.token(setting).toUpperCase(Locale.ROOT);
        if (method.contains("|") || List.of("*", "ANY", "ALL").contains(method)) {
            throw new Mistake("is not a method; write a list such as [GET, POST], or leave it out for all");
        }
        if (!KNOWN_METHODS.contains(method)) {
            String unknown = Spelling.shown(method) + " is not a known method; ";
            String meant = Spelling.nearest(method, KNOWN_METHODS);
            if (meant != null) {
                throw new Mistake(unknown + "did you mean " + meant + "?");
            }
            setting.warn(unknown + "check its spelling");
        }
        return method;
    }

    private static String host(Setting setting) {
        String text = Values.word(setting);
        String wildcard = text.startsWith("*.") ? "*." : "";
        if (text.lastIndexOf(':') > text.lastIndexOf(']') || text.indexOf('*', wildcard.length()) >= 0) {
            throw new Mistake("is not a host; write one without scheme or port, such as \"api.example.test\" or"
                    + " \"*.example.test\"");
        }
        return wildcard + Addresses.hostName(text.substring(wildcard.length()));
    }
}
