package rlgateway.config;

import static java.util.Objects.requireNonNullElse;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import rlgateway.rules.HeaderSetting;
import rlgateway.rules.Reply;

/** Reads the answers and headers that an operator writes. */
final class Replies {
    /** They frame a message or belong to one connection, so only the HTTP layer may write them. */
    private static final Set<String> RESERVED = Set.of(
            "connection",
            "content-length",
            "expect",
            "http2-settings",
            "keep-alive",
            "proxy-connection",
            "te",
            "trailer",
            "transfer-encoding",
            "upgrade");

    private static final Set<Integer> BODILESS = Set.of(204, 205, 304);

    private final Variables variables;

    Replies(Variables variables) {
        this.variables = variables;
    }

    Reply reply(Section section, String defaultStatus) {
        Reply reply = new Reply(
                section.get("status", Values.integer(200, 599), defaultStatus),
                requireNonNullElse(section.optional("headers", this::headers), List.of()),
                section.optional("body", variables::template));
        if (BODILESS.contains(reply.status())
                && reply.body() != null
                && !reply.body().text().isEmpty()) {
            section.at("body").error("a " + reply.status() + " has no body; remove it, or choose another status");
        }
        return reply;
    }

    List<HeaderSetting> requestHeaders(Setting block) {
        List<HeaderSetting> headers = headers(block);
        if (headers.stream().anyMatch(header -> header.name().equalsIgnoreCase("host"))) {
            throw new Mistake("Host cannot be set here; use the upstream's host-header");
        }
        return headers;
    }

    List<HeaderSetting> headers(Setting block) {
        Map<String, HeaderSetting> headers = new LinkedHashMap<>();
        for (Map.Entry<String, Setting> entry : block.entries()) {
            entry.getValue().read(setting -> {
                String name = Values.token(entry.getKey());
                String lowerCase = name.toLowerCase(Locale.ROOT);
                if (RESERVED.contains(lowerCase)) {
                    throw new Mistake(name + " belongs to the connection, and the gateway writes it; remove it");
                }
                if (setting.text().chars().anyMatch(letter -> (letter < ' ' && letter != '\t') || letter == 0x7F)) {
                    throw new Mistake("the value holds a line end or another control character; remove it");
                }
                if (headers.put(lowerCase, new HeaderSetting(name, variables.template(setting))) != null) {
                    throw new Mistake(Spelling.shown(name) + " is set twice; keep one");
                }
                return name;
            });
        }
        return List.copyOf(headers.values());
    }
}
