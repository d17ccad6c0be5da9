package rlgateway.bench;

import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/**
 * What the load generator sends, over 64 connections unless {@code arguments} say otherwise.
 *
 * @param arguments for {@code requests.lua}, or for h2load
 * @param denied the right answer is 429
 * @param idle connections that make one request before the load, then stay open and silent
 */
record Load(Tool tool, boolean tls, String target, List<String> arguments, boolean denied, int idle) {
    enum Tool {
        WRK,
        H2LOAD,
        ECHO
    }

    /** @param refused answers with a status from 400 up */
    record Result(long answered, long refused, long broken) {}

    static Load wrk(String target, String... arguments) {
        return new Load(Tool.WRK, false, target, List.of(arguments), false, 0);
    }

    static Load h2load(String target, String... arguments) {
        return new Load(Tool.H2LOAD, false, target, List.of(arguments), false, 0);
    }

    static Load webSocket() {
        return new Load(Tool.ECHO, false, Echo.PATH, List.of(), false, 0);
    }

    Load overTls() {
        return new Load(tool, true, target, arguments, denied, idle);
    }

    Load expectingDenials() {
        return new Load(tool, tls, target, arguments, true, idle);
    }

    Load besideIdle(int connections) {
        return new Load(tool, tls, target, arguments, denied, connections);
    }

    int keys() {
        return arguments.stream()
                .filter(argument -> argument.startsWith("keys="))
                .map(argument -> Integer.parseInt(argument.substring("keys=".length())))
                .findFirst()
                .orElse(tool == Tool.WRK ? 1000 : 1);
    }

    /** @param sent requests of earlier passes, so that this one goes on to the next key */
    Result apply(Lab lab, Running system, int seconds, long sent) throws IOException, InterruptedException {
        String url = (tls ? "https://127.0.0.1:" + system.tlsPort() : "http://127.0.0.1:" + system.port()) + target;
        List<String> command = new ArrayList<>();
        if (tool == Tool.WRK) {
            String script = Lab.BENCH.resolve("requests.lua").toString();
            command.addAll(List.of("wrk", "-t1", "-c64", "-d" + seconds, "-s", script, url, "--", "first=" + sent));
        } else if (tool == Tool.ECHO) {
            command.addAll(Echo.command(lab, system.port(), seconds));
        } else {
            command.addAll(List.of("h2load", "-D" + seconds, "-H", "x-api-key: key-0", url));
        }
        arguments.forEach(
                argument -> command.add(argument.replace("@DIR@", system.dir().toString())));
        // h2load never stops a client whose handshake ends after its time is up.
        String output = lab.run(lab.loadCpu, command, seconds + 15);
        if (tool != Tool.H2LOAD) {
            String[] counts = Lab.find("RESULT (.*)", output).split(" ");
            return new Result(Long.parseLong(counts[0]), Long.parseLong(counts[1]), Long.parseLong(counts[2]));
        }
        long refused = count("4xx", output) + count("5xx", output);
        return new Result(count("2xx", output) + refused, refused, count("errored", output));
    }

    List<Socket> openIdle(Running system) throws IOException {
        List<Socket> sockets = new ArrayList<>();
        while (sockets.size() < idle) {
            Socket socket = Probe.connect(system.port());
            sockets.add(socket);
            Probe.status(socket, target);
        }
        return sockets;
    }

    private static long count(String label, String h2loadOutput) throws IOException {
        return Long.parseLong(Lab.find("(\\d+) " + label, h2loadOutput));
    }
}
