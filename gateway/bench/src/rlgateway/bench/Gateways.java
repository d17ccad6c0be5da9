package rlgateway.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The gateway in each configuration that is measured, started through its launcher. */
final class Gateways {
    static final String CONFIGURATION = "gateway.conf";
    static final String PAUSE_LOG = "pauses.log";

    /** The peers write no log and no RateLimit fields. */
    private static final String BARE = """
            access-log.path = off
            defaults.rate-limit-headers = off
            """;

    private static final String ONE_WORKER = "workers = 1\n" + BARE;

    /** Without a verdict the first forwards and the second answers 503, so neither can pass for the work expected. */
    private static final String DENY_OR_FORWARD =
            """
            buckets.once { key = "$http_x_api_key", rate = "1/min" }
            """ + locations("{ path = \"/deny\", buckets = [once], fail = open }");

    static final Subject LOCAL = plain("local", ONE_WORKER + DENY_OR_FORWARD);
    static final Subject IDLE =
            plain("local, idle connections", "max-connections = 12000\n" + ONE_WORKER + locations(""));
    static final Subject MANY_LOCATIONS = plain("local, 1,000 locations", manyLocations(999));

    static final Subject REGEXES = plain(
            "local, regexes",
            ONE_WORKER
                    + locations(
                            Inputs.lines(Inputs.REGEXES, "{ regex = \"" + Inputs.REGEX + "\", buckets = [keys] }")));

    static final Subject TWO_WORKERS = new Subject(
            "local, two workers",
            (lab, dir, origin) ->
                    new Launch(lab, dir, origin).on(lab.bothCpus()).start("workers = 2\n" + BARE + locations("")));

    /** The window is an hour, so that every key stays. */
    static final Subject MILLION_KEYS = new Subject(
            "local, a million keys",
            (lab, dir, origin) -> new Launch(lab, dir, origin)
                    .withOption("-Xlog:safepoint:file=" + PAUSE_LOG)
                    .start(ONE_WORKER + locations("").replace("/min", "/h")));

    static final Subject OBSERVED = new Subject(
            "local, observed",
            (lab, dir, origin) -> new Launch(lab, dir, origin).start("""
                    workers = 1
                    access-log.path = "access.log"
                    admin.listen = "127.0.0.1:%d"
                    """.formatted(lab.freePort()) + locations("")));

    static final Subject TLS = new Subject("local, TLS", (lab, dir, origin) -> {
        Inputs.writeCertificate(lab, dir);
        return new Launch(lab, dir, origin).withTls().start(ONE_WORKER + locations(""));
    });

    static final Subject API = new Subject("local, API rules", (lab, dir, origin) -> {
        Inputs.writeAccounts(dir);
        return new Launch(lab, dir, origin).start(ONE_WORKER + """
                jwt { jwks-file = "keys.json", issuer = "https://id.example.test", audience = api }
                variables.plan { by = "$jwt_sub", file = "plans.csv", column = plan, default = free }
                buckets.address { key = "$remote_addr", rate = "60000000/min" }
                buckets.slots { key = "$jwt_sub", in-flight = 100 }
                buckets.plan {
                  key = "$jwt_sub"
                  rate { by = "$plan", cases { pro = "60000000/min", team = "30000000/min" }, default = "1/min" }
                }
                buckets.budget {
                  key = "$http_x_api_key", rate = "1000000000/min", cost = 1000, settle.json = "/usage/total_tokens"
                }
                """ + locations("""
                { path = "/plans", auth = jwt, buckets = [address, plan, slots] }
                { path = "/chat.json", buckets = [budget] }
                """));
    });

    static final Subject GRPC = new Subject("local, gRPC", (lab, dir, origin) -> {
        Inputs.writeCall(dir);
        String calls = "{ path = \"%s\", upstream = \"h2c://127.0.0.1:%d\", buckets = [keys] }"
                .formatted(Inputs.CALL_PATH, Peers.startHttp2Origin(lab, dir));
        return new Launch(lab, dir, origin).start(ONE_WORKER + locations(calls));
    });

    static final Subject WEB_SOCKET = new Subject(
            "local, WebSocket",
            (lab, dir, origin) -> new Launch(lab, dir, Peers.startEcho(lab, dir)).start(ONE_WORKER + locations("")));

    static final Subject REDIS = new Subject("redis", (lab, dir, origin) -> {
        int port = lab.freePort();
        return new Launch(lab, dir, origin)
                .counting(Peers.startRedis(lab, dir, port))
                .start("engine { type = redis, url = \"redis://127.0.0.1:%d\" }\n".formatted(port)
                        + ONE_WORKER
                        + DENY_OR_FORWARD);
    });

    /** The responder stands for a service on other machines, so its CPU time is left out. */
    static final Subject RATELIMITLY = new Subject(
            "ratelimitly", (lab, dir, origin) -> new Launch(lab, dir, origin).start(withResponder(lab, dir)));

    private Gateways() {}

    /** Starts the responder, and gives the settings of a gateway that asks it. */
    static String withResponder(Lab lab, Path dir) throws IOException, InterruptedException {
        Path output = dir.resolve("responder.out");
        String jar = Lab.BENCH.resolveSibling("target/lib/rl-gateway.jar").toString();
        List<String> command =
                List.of(lab.java(), "-XX:+UseSerialGC", "-cp", jar, "rlgateway.responder.ResponderCommand", "--quiet");
        Process responder = lab.start(lab.loadCpu, output, Map.of("RATELIMITLY_AUTH_KEY", ""), command);
        Lab.await(responder, output, () -> Files.readString(output).contains("\"ready\""));
        String ready = Files.readString(output);
        return """
                engine { type = ratelimitly, key = "%s", tenant = "%s" }
                resolver.servers = ["%s"]
                """.formatted(field("key", ready), field("tenant", ready), field("dns", ready))
                + ONE_WORKER
                + locations("");
    }

    static String manyLocations(int count) {
        return ONE_WORKER + locations(Inputs.lines(count, "{ path = \"/api/v1/service%d\", buckets = [keys] }"));
    }

    /** Some locations, and after them the one that takes every other request. */
    private static String locations(String first) {
        return """
                buckets.keys { key = "$http_x_api_key", rate = "%s/min" }
                locations = [
                  %s
                  { path = "/", buckets = [keys], fail = close, fail-status = 503 }
                ]
                """.formatted(Peers.NEVER_REACHED, first);
    }

    private static Subject plain(String name, String settings) {
        return new Subject(name, (lab, dir, origin) -> new Launch(lab, dir, origin).start(settings));
    }

    private static String field(String name, String json) throws IOException {
        return Lab.find("\"" + name + "\":\"([^\"]+)\"", json);
    }

    /** One start of the gateway. */
    static final class Launch {
        private final Lab lab;
        private final Path dir;
        private final int origin;
        private final int port;
        private final List<Process> counted = new ArrayList<>();
        private String cpus;
        private String javaOptions = System.getenv().getOrDefault("JAVA_OPTS", "");
        private int tlsPort;

        Launch(Lab lab, Path dir, int origin) throws IOException {
            this.lab = lab;
            this.dir = dir;
            this.origin = origin;
            this.port = lab.freePort();
            this.cpus = lab.measuredCpu;
        }

        Launch on(String cpus) {
            this.cpus = cpus;
            return this;
        }

        Launch withOption(String option) {
            javaOptions += " " + option;
            return this;
        }

        Launch withTls() throws IOException {
            tlsPort = lab.freePort();
            return this;
        }

        Launch counting(Process process) {
            counted.add(process);
            return this;
        }

        Path write(String settings) throws IOException {
            String tls = "{ address = \"127.0.0.1:%d\", tls = [ { cert = \"site.pem\", key = \"site.key\" } ] }";
            return Files.writeString(
                    dir.resolve(CONFIGURATION),
                    """
                    listen = [
                      %s
                      "127.0.0.1:%d"
                    ]
                    defaults.upstream = "http://127.0.0.1:%d"
                    """.formatted(tlsPort == 0 ? "" : tls.formatted(tlsPort), port, origin) + settings);
        }

        Running start(String settings) throws IOException, InterruptedException {
            List<String> command =
                    List.of(Lab.LAUNCHER.toString(), "run", write(settings).toString());
            Path output = dir.resolve("output");
            Process gateway = lab.serve(cpus, output, port, Map.of("JAVA_OPTS", javaOptions), command);
            if (tlsPort != 0) {
                Lab.awaitPort(gateway, output, tlsPort);
            }
            counted.add(0, gateway);
            return new Running(dir, port, tlsPort, counted);
        }
    }
}
