package rlgateway.config;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import rlgateway.rules.Cors;
import rlgateway.rules.HeaderSetting;
import rlgateway.rules.Presentation;
import rlgateway.rules.Reply;

/** Reads how a location's responses look. */
final class PresentationReader {
    private static final Map<String, Integer> PORTS = Map.of("http", 80, "https", 443);

    private final Inherited<Presentation.RateLimitHeaders> rateLimitHeaders;
    private final Inherited<Reply> deny;
    private final Inherited<List<HeaderSetting>> responseHeaders;
    private final Inherited<Optional<Cors>> cors;

    PresentationReader(Section defaults, Replies replies) {
        rateLimitHeaders = Inherited.value(
                defaults, "rate-limit-headers", Values.choice(Presentation.RateLimitHeaders.class), "draft-12");
        deny = new Inherited<>(defaults, "deny", section -> replies.reply(section.section("deny"), "429"));
        responseHeaders = Inherited.list(defaults, "response-headers", replies::headers);
        cors = Inherited.value(defaults, "cors", Values.unless("off", block -> cors(block.section())), "off");
    }

    Presentation read(Section location) {
        return new Presentation(
                rateLimitHeaders.of(location),
                deny.of(location),
                responseHeaders.of(location),
                cors.of(location).orElse(null));
    }

    private static Cors cors(Section section) {
        List<String> origins = section.required(
                "origins", list -> list.nonEmptyList(PresentationReader::origin), "[\"https://shop.example.test\"]");
        Cors cors = new Cors(
                Set.copyOf(requireNonNullElse(origins, List.of())),
                section.nonEmptyList("methods", SelectorReader::method),
                section.nonEmptyList("headers", Values::token),
                section.list("expose", Values::token),
                section.get("credentials", Values::flag, "false"),
                section.get("max-age", Quantities::durationOrZero, "10min"));
        if (cors.credentials() && cors.origins().contains("*")) {
            section.at("credentials")
                    .error("with origins = \"*\" any site could act as the signed-in user; list the origins");
        }
        return cors;
    }

    /** As a browser sends it: without a default port or a final slash. */
    private static String origin(Setting setting) {
        if (setting.is("*")) {
            return "*";
        }
        // Apps in a web view have schemes of their own, such as capacitor://localhost.
        if (Values.word(setting).matches("(?!https?:)[a-z][a-z0-9+.-]*://[a-z0-9.-]+")) {
            return Values.word(setting);
        }
        Addresses.Origin origin = Addresses.origin(setting, PORTS);
        String text = origin.scheme() + "://" + origin.address();
        return text.replaceFirst(":" + PORTS.get(origin.scheme()) + "$", "");
    }
}
