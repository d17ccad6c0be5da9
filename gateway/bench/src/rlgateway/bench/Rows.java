package rlgateway.bench;

import static rlgateway.bench.Gateways.API;
import static rlgateway.bench.Gateways.LOCAL;
import static rlgateway.bench.Gateways.REDIS;
import static rlgateway.bench.Gateways.TLS;
import static rlgateway.bench.Peers.NGINX;
import static rlgateway.bench.Peers.NGINX_TLS;

import java.util.List;
import java.util.stream.Stream;
import rlgateway.bench.Row.Figure;
import rlgateway.bench.Row.Ratio;

/** What is measured. A target reads "must reach / goal". */
final class Rows {
    static final String ITEMS = "/api/v1/items?id=7";

    private static final Load FORWARD = Load.wrk(ITEMS);
    private static final Load DENY = Load.wrk("/deny/items?id=7").expectingDenials();
    private static final Load NEW_CONNECTIONS = Load.wrk(ITEMS, "header=Connection: close");
    private static final Load BESIDE_IDLE = FORWARD.besideIdle(10_000);
    private static final Load TEN_THOUSAND_A_SECOND = Load.h2load(ITEMS, "--h1", "-c50", "--rps=200");

    private static final Load CALLS = Load.h2load(
            Inputs.CALL_PATH,
            "-c8",
            "-m8",
            "-d@DIR@/" + Inputs.CALL,
            "-Hcontent-type: application/grpc",
            "-Hte: trailers");

    private static final Work BASE = new Work(LOCAL, FORWARD);
    private static final Work OBSERVED = new Work(Gateways.OBSERVED, FORWARD);
    private static final Work MILLION = new Work(Gateways.MILLION_KEYS, Load.wrk(ITEMS, "keys=1000000"));
    private static final Work IDLE = new Work(Gateways.IDLE, BESIDE_IDLE);

    static final List<Row> CORE = List.of(
            beside("redis", "Forward, redis", REDIS, Peers.NGINX_LUA, FORWARD, "0.70 / 0.50"),
            beside("redis-traefik", "Forward, redis", REDIS, Peers.TRAEFIK, FORWARD, "0.33 / 0.25"),
            beside("redis-deny", "Deny, redis", REDIS, Peers.NGINX_LUA_DENYING, DENY, "0.40 / 0.30"),
            beside("local", "Forward, local", LOCAL, NGINX, FORWARD, "1.35 / 1.00"),
            beside("local-haproxy", "Forward, local", LOCAL, Peers.HAPROXY, FORWARD, ""),
            beside("deny", "Deny, local", LOCAL, Peers.NGINX_DENYING, DENY, "1.30 / 1.00"),
            beside("deny-haproxy", "Deny, local", LOCAL, Peers.HAPROXY_DENYING, DENY, ""),
            besideBase("ratelimitly", "Forward, ratelimitly", new Work(Gateways.RATELIMITLY, FORWARD), "1.40 / 1.20"),
            beside("download", "1 MiB response", LOCAL, NGINX, Load.wrk("/1m.bin"), "2.0 / 1.2"),
            beside("upload", "1 MiB request", LOCAL, NGINX, Load.wrk("/upload", "keys=8", "body=1048576"), "2.0 / 1.2"),
            besideBase("observed", "Log, metrics and RateLimit fields", OBSERVED, "1.20 / 1.10"),
            besideBase("locations", "1,000 locations", new Work(Gateways.MANY_LOCATIONS, FORWARD), "1.20 / 1.05"),
            besideBase("million", "A million keys", MILLION, "1.20 / 1.05"),
            new Ratio(
                    "hot-key",
                    "One key on two workers",
                    new Work(Gateways.TWO_WORKERS, Load.wrk(ITEMS, "keys=1")),
                    "1,000 keys on two",
                    new Work(Gateways.TWO_WORKERS, FORWARD),
                    "1.20 / 1.05"),
            new Figure("start", "Launch to first response", List.of(), Figures::start, "1 s"),
            new Figure(
                    "memory",
                    "Peak resident, log and metrics on",
                    List.of(OBSERVED),
                    Figures.peak(OBSERVED),
                    "200 MiB"),
            new Figure("pause", "Longest pause, a million keys", List.of(MILLION), Figures.pause(MILLION), "20 ms"),
            new Figure("million-memory", "Peak resident, a million keys", List.of(MILLION), Figures.peak(MILLION), ""));

    static final List<Row> WIDE = List.of(
            beside("tls", "TLS, kept alive", TLS, NGINX_TLS, FORWARD.overTls(), ""),
            beside(
                    "h2",
                    "HTTP/2 over TLS",
                    TLS,
                    NGINX_TLS,
                    Load.h2load(ITEMS, "-c8", "-m8").overTls(),
                    ""),
            beside("handshake", "A TLS connection per request", TLS, NGINX_TLS, NEW_CONNECTIONS.overTls(), ""),
            beside("grpc", "gRPC unary call", Gateways.GRPC, Peers.NGINX_GRPC, CALLS, ""),
            beside(
                    "websocket",
                    "WebSocket message and its echo",
                    Gateways.WEB_SOCKET,
                    Peers.NGINX_WEB_SOCKET,
                    Load.webSocket(),
                    ""),
            beside("connect", "A connection per request", LOCAL, NGINX, NEW_CONNECTIONS, ""),
            beside("browser", "Browser-sized headers", LOCAL, NGINX, Load.wrk(ITEMS, Inputs.BROWSER_HEADERS), ""),
            beside("post", "POST of 2 KiB", LOCAL, NGINX, Load.wrk("/upload", "body=2048"), ""),
            beside("regex", "20 regex locations", Gateways.REGEXES, Peers.NGINX_REGEXES, FORWARD, ""),
            besideBase(
                    "jwt",
                    "JWT, plan table, three rules",
                    new Work(API, Load.wrk("/plans/items?id=7", "tokens=@DIR@/" + Inputs.TOKENS)),
                    ""),
            new Ratio(
                    "settle",
                    "settle.json on a 2 KiB reply",
                    new Work(API, Load.wrk("/chat.json")),
                    "the same reply unread",
                    new Work(LOCAL, Load.wrk("/chat.json")),
                    ""),
            beside("moderate", "10,000 requests a second, local", LOCAL, NGINX, TEN_THOUSAND_A_SECOND, ""),
            beside(
                    "moderate-redis",
                    "10,000 requests a second, redis",
                    REDIS,
                    Peers.NGINX_LUA,
                    TEN_THOUSAND_A_SECOND,
                    ""),
            beside("idle", "Beside 10,000 idle connections", Gateways.IDLE, Peers.NGINX_IDLE, BESIDE_IDLE, ""),
            new Figure("idle-memory", "Peak resident, 10,000 idle connections", List.of(IDLE), Figures.peak(IDLE), ""),
            new Figure("check", "check of 10,000 locations", List.of(), Figures::check, ""),
            new Figure("reload", "Reload of 10,000 locations", List.of(), Figures::reload, ""),
            new Figure("replay", "replay of 3,000,000 lines", List.of(), Figures::replay, "10 s"),
            new Figure("probe", "Client library, 64 calls at once", List.of(), Figures::probe, ""));

    static final List<Row> ALL = Stream.concat(CORE.stream(), WIDE.stream()).toList();

    private Rows() {}

    static List<Row> named(String name) {
        return switch (name) {
            case "core" -> CORE;
            case "wide" -> WIDE;
            case "all" -> ALL;
            default ->
                List.of(ALL.stream()
                        .filter(row -> row.name().equals(name))
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException("no row or option is called " + name)));
        };
    }

    private static Row beside(String name, String title, Subject ours, Subject peer, Load load, String target) {
        String peerTitle = peer.name().split(",")[0];
        return new Ratio(name, title, new Work(ours, load), peerTitle, new Work(peer, load), target);
    }

    private static Row besideBase(String name, String title, Work work, String target) {
        return new Ratio(name, title, work, "Forward, local", BASE, target);
    }
}
