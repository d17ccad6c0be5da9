package rlgateway.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The other proxies and the servers around them, started from the files in {@code peers/}. */
final class Peers {
    /** Requests a minute for each key. */
    static final String NEVER_REACHED = "60000000";

    private static final String LIMITED = "limit_req zone=keys burst=" + NEVER_REACHED + " nodelay;";

    static final Subject NGINX = nginx("nginx", NEVER_REACHED);
    static final Subject NGINX_DENYING = nginx("nginx, denying", "1");
    static final Subject NGINX_IDLE = nginx("nginx, idle connections", NEVER_REACHED);
    static final Subject NGINX_LUA = nginxLua("nginx + Lua + Redis", NEVER_REACHED);
    static final Subject NGINX_LUA_DENYING = nginxLua("nginx + Lua + Redis, denying", "1");
    static final Subject HAPROXY = haproxy("HAProxy", NEVER_REACHED);
    static final Subject HAPROXY_DENYING = haproxy("HAProxy, denying", "1");

    static final Subject NGINX_TLS = new Subject("nginx with TLS", (lab, dir, origin) -> {
        Inputs.writeCertificate(lab, dir);
        int tlsPort = lab.freePort();
        Map<String, String> values = values(lab, origin, NEVER_REACHED);
        values.put("SERVER", """
                listen 127.0.0.1:%d ssl http2 backlog=4096; ssl_protocols TLSv1.2 TLSv1.3; ssl_ecdh_curve X25519:prime256v1;
                ssl_certificate site.pem; ssl_certificate_key site.key;""".formatted(tlsPort));
        Process nginx = startNginx(lab, lab.measuredCpu, dir, "nginx-limit-req.conf", values);
        return new Running(dir, port(values), tlsPort, List.of(nginx));
    });

    static final Subject NGINX_REGEXES = new Subject("nginx, regexes", (lab, dir, origin) -> {
        Map<String, String> values = values(lab, origin, NEVER_REACHED);
        values.put("SERVER", Inputs.lines(Inputs.REGEXES, "location ~* \"" + Inputs.REGEX + "\" { return 404; }"));
        return running(dir, values, startNginx(lab, lab.measuredCpu, dir, "nginx-limit-req.conf", values));
    });

    static final Subject NGINX_GRPC = new Subject("nginx, gRPC", (lab, dir, origin) -> {
        Inputs.writeCall(dir);
        int http2Port = lab.freePort();
        Map<String, String> values = values(lab, startHttp2Origin(lab, dir), NEVER_REACHED);
        values.put(
                "SERVER",
                "listen 127.0.0.1:%d http2; location = %s { %s grpc_pass grpc://origin; }"
                        .formatted(http2Port, Inputs.CALL_PATH, LIMITED));
        Process nginx = startNginx(lab, lab.measuredCpu, dir, "nginx-limit-req.conf", values);
        return new Running(dir, http2Port, 0, List.of(nginx));
    });

    static final Subject NGINX_WEB_SOCKET = new Subject("nginx, WebSocket", (lab, dir, origin) -> {
        Map<String, String> values = values(lab, startEcho(lab, dir), NEVER_REACHED);
        values.put("SERVER", """
                location = %s { %s proxy_pass http://origin; proxy_http_version 1.1;
                proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade; }""".formatted(Echo.PATH, LIMITED));
        return running(dir, values, startNginx(lab, lab.measuredCpu, dir, "nginx-limit-req.conf", values));
    });

    static final Subject TRAEFIK = new Subject("Traefik + Redis", (lab, dir, origin) -> {
        Map<String, String> values = values(lab, origin, NEVER_REACHED);
        Process redis = startRedis(lab, dir, values);
        render("traefik.yml", dir, values);
        render("traefik-routes.yml", dir, values);
        Process traefik = lab.serve(
                lab.measuredCpu,
                dir.resolve("output"),
                port(values),
                Map.of("GOMAXPROCS", "1", "GOGC", "400"),
                List.of(System.getenv().getOrDefault("TRAEFIK", "traefik"), "--configFile=traefik.yml"));
        return running(dir, values, traefik, redis);
    });

    private Peers() {}

    /** Starts the backend, and gives its port. */
    static int startOrigin(Lab lab) throws IOException, InterruptedException {
        Path dir = lab.folder("origin");
        Files.write(dir.resolve("1m.bin"), new byte[1 << 20]);
        Files.writeString(dir.resolve("chat.json"), Inputs.CHAT_REPLY);
        Map<String, String> values = values(lab, 0, NEVER_REACHED);
        startNginx(lab, lab.loadCpu, dir, "upstream.conf", values);
        return port(values);
    }

    static int startHttp2Origin(Lab lab, Path dir) throws IOException, InterruptedException {
        int port = lab.freePort();
        Map<String, String> values = values(lab, 0, NEVER_REACHED);
        values.put("SERVER", "listen 127.0.0.1:%d http2; add_trailer grpc-status 0;".formatted(port));
        startNginx(lab, lab.loadCpu, Files.createDirectories(dir.resolve("origin")), "upstream.conf", values);
        return port;
    }

    static int startEcho(Lab lab, Path dir) throws IOException, InterruptedException {
        int port = lab.freePort();
        lab.serve(lab.loadCpu, dir.resolve("echo.out"), port, Map.of(), Echo.command(lab, port));
        return port;
    }

    static Process startRedis(Lab lab, Path dir, int port) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of("redis-server", "--bind", "127.0.0.1", "--port", "" + port));
        command.addAll(List.of("--save", "", "--appendonly", "no"));
        return lab.serve(lab.measuredCpu, dir.resolve("redis.out"), port, Map.of(), command);
    }

    private static Process startRedis(Lab lab, Path dir, Map<String, String> values)
            throws IOException, InterruptedException {
        int port = lab.freePort();
        values.put("REDIS", "" + port);
        return startRedis(lab, dir, port);
    }

    private static Subject nginx(String name, String limit) {
        return new Subject(name, (lab, dir, origin) -> {
            Map<String, String> values = values(lab, origin, limit);
            return running(dir, values, startNginx(lab, lab.measuredCpu, dir, "nginx-limit-req.conf", values));
        });
    }

    private static Subject nginxLua(String name, String limit) {
        return new Subject(name, (lab, dir, origin) -> {
            Map<String, String> values = values(lab, origin, limit);
            values.put("MODULES", Lab.find("--modules-path=(\\S+)", lab.run(lab.loadCpu, List.of("nginx", "-V"))));
            Process redis = startRedis(lab, dir, values);
            return running(dir, values, startNginx(lab, lab.measuredCpu, dir, "nginx-lua-redis.conf", values), redis);
        });
    }

    private static Subject haproxy(String name, String limit) {
        return new Subject(name, (lab, dir, origin) -> {
            Map<String, String> values = values(lab, origin, limit);
            render("haproxy.cfg", dir, values);
            List<String> command = List.of("haproxy", "-db", "-f", "haproxy.cfg");
            return running(
                    dir, values, lab.serve(lab.measuredCpu, dir.resolve("output"), port(values), Map.of(), command));
        });
    }

    private static Process startNginx(Lab lab, String cpu, Path dir, String file, Map<String, String> values)
            throws IOException, InterruptedException {
        var temporary = new StringBuilder();
        for (String kind : List.of("client_body", "proxy", "fastcgi", "uwsgi", "scgi")) {
            temporary.append("%s_temp_path %<s_temp;\n".formatted(kind));
        }
        Files.writeString(dir.resolve("temp-paths.conf"), temporary);
        render(file, dir, values);
        List<String> command = List.of("nginx", "-p", dir + "/", "-e", "stderr", "-c", file);
        return lab.serve(cpu, dir.resolve("output"), port(values), Map.of(), command);
    }

    private static Map<String, String> values(Lab lab, int origin, String limit) throws IOException {
        return new HashMap<>(Map.of(
                "PORT", "" + lab.freePort(), "UPSTREAM", "" + origin, "LIMIT", limit, "WORKERS", "1", "SERVER", ""));
    }

    private static int port(Map<String, String> values) {
        return Integer.parseInt(values.get("PORT"));
    }

    private static Running running(Path dir, Map<String, String> values, Process... processes) {
        return new Running(dir, port(values), 0, List.of(processes));
    }

    private static void render(String file, Path dir, Map<String, String> values) throws IOException {
        String text = Files.readString(Lab.BENCH.resolve("peers").resolve(file));
        for (Map.Entry<String, String> value : values.entrySet()) {
            text = text.replace("@" + value.getKey() + "@", value.getValue());
        }
        Files.writeString(dir.resolve(file), text);
    }
}
