package rlgateway.config;

import static java.util.Objects.requireNonNullElse;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import rlgateway.rules.Upstream;
import rlgateway.rules.settings.Address;
import rlgateway.rules.settings.Listener;

/** The {@code upstreams} block, and the upstreams that locations give as a URL. */
final class Upstreams {
    private static final Map<String, Integer> PORTS = Map.of("http", 80, "https", 443, "h2c", 80);

    private final List<Listener> listeners;
    private final Definitions<Upstream> named;
    private final Map<String, Upstream> inUse = new LinkedHashMap<>();

    Upstreams(Section root, List<Listener> listeners) {
        this.listeners = listeners;
        named = new Definitions<>(root, "upstreams", (name, setting) -> {
            Section section = setting.section();
            List<Upstream.Server> servers =
                    section.required("servers", list -> list.nonEmptyList(this::server), "[\"http://127.0.0.1:3000\"]");
            return read(name, requireNonNullElse(servers, List.of()), section);
        });
    }

    /** The upstream that a location gives by name or URL. */
    Upstream use(Setting reference) {
        String text = Values.word(reference);
        Upstream upstream = inUse.get(text);
        if (upstream == null) {
            boolean url = !named.names().contains(text)
                    && (text.contains(":")
                            || text.contains("/")
                            || named.names().isEmpty());
            upstream = url ? read(text, List.of(server(reference)), Section.empty()) : named.use(reference);
            inUse.put(text, upstream);
        }
        return upstream;
    }

    List<Upstream> inUse() {
        return List.copyOf(inUse.values());
    }

    void checkUse() {
        named.warnOfUnused("name it as a location's upstream");
    }

    private Upstream.Server server(Setting setting) {
        Addresses.Origin origin = Addresses.origin(setting, PORTS);
        for (Listener listener : listeners) {
            if (Addresses.reaches(origin.address(), listener.address())) {
                throw new Mistake("the gateway itself listens on " + listener.address()
                        + ", so each request would come back to it; name the backend, or listen on another port");
            }
        }
        return new Upstream.Server(
                Upstream.Protocol.valueOf(origin.scheme().toUpperCase(Locale.ROOT)),
                origin.address().host(),
                origin.address().port());
    }

    private static Upstream read(String name, List<Upstream.Server> servers, Section section) {
        Section tls = section.section("tls");
        if (!servers.isEmpty() && servers.stream().noneMatch(server -> server.protocol() == Upstream.Protocol.HTTPS)) {
            section.refuse("tls", "no server uses TLS; write their URLs with https://, or remove tls");
        }
        return new Upstream(
                name,
                servers.stream().distinct().toList(),
                section.get("connect-timeout", Quantities::duration, "5s"),
                section.get("idle-timeout", Quantities::duration, "30s"),
                section.get("max-connections", Values.integer(1, 1_000_000), "1024"),
                section.optional("host-header", Upstreams::hostHeader),
                tls.optional("ca", Certificates::chain),
                tls.optional("sni", sni -> Addresses.hostName(Values.word(sni))),
                section.optional("health", health -> health(health.section())));
    }

    private static String hostHeader(Setting setting) {
        if (setting.text().contains("$")) {
            throw new Mistake("takes no variables; write a host, or leave it out to pass on the client's");
        }
        Address address = Addresses.address(Values.word(setting), 0);
        return address.toString().replaceFirst(":0$", "");
    }

    private static Upstream.Health health(Section health) {
        String path = health.required(
                "path",
                setting -> {
                    if (!setting.text().matches("/[!-~&&[^#]]*")) {
                        throw new Mistake("is not a request target; write one such as \"/healthz\"");
                    }
                    return setting.text();
                },
                "\"/healthz\"");
        return new Upstream.Health(
                requireNonNullElse(path, "/"),
                health.get("every", Quantities::duration, "5s"),
                health.get("timeout", Quantities::duration, "2s"));
    }
}
