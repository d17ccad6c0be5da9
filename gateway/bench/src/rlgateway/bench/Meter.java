package rlgateway.bench;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** Warms one work up and measures it, round by round. */
final class Meter {
    /** The first closed connections undo compiled code, so a JVM is never warm after one pass. */
    private static final int LEAST_JVM_PASSES = 3;

    private static final double WARM_COMPILER_SHARE = 0.02;
    private static final double TOLERATED_WRONG_SHARE = 0.001;

    final Running system;
    /** CPU microseconds per request. */
    final List<Double> rounds = new ArrayList<>();

    private final Lab lab;
    private final Load load;
    private long sent;

    Meter(Lab lab, Running system, Load load) {
        this.lab = lab;
        this.system = system;
        this.load = load;
    }

    /** Runs until the compiler has gone quiet and every key has been used. False if time ran out first. */
    boolean warm(int seconds, int mostSeconds) throws IOException, InterruptedException {
        for (int pass = 1; pass * seconds <= mostSeconds; pass++) {
            long cpu = system.cpuNanos();
            long compiler = system.compilerNanos();
            apply(seconds);
            boolean quiet = system.compilerNanos() - compiler < WARM_COMPILER_SHARE * (system.cpuNanos() - cpu);
            if (quiet && (pass >= LEAST_JVM_PASSES || system.compilerNanos() == 0) && usedEveryKey()) {
                return true;
            }
        }
        return false;
    }

    boolean usedEveryKey() {
        return sent >= load.keys() || load.keys() <= 1000;
    }

    void measure(int seconds) throws IOException, InterruptedException {
        List<Socket> idle = load.openIdle(system);
        try {
            long before = system.cpuNanos();
            Load.Result result = apply(seconds);
            long nanos = system.cpuNanos() - before;
            check(result);
            rounds.add(nanos / 1000.0 / result.answered());
        } finally {
            for (Socket socket : idle) {
                socket.close();
            }
        }
    }

    private Load.Result apply(int seconds) throws IOException, InterruptedException {
        Load.Result result = load.apply(lab, system, seconds, sent);
        sent += result.answered();
        // A log of every request would fill the disk.
        if (Files.exists(system.dir().resolve("access.log"))) {
            Files.write(system.dir().resolve("access.log"), new byte[0]);
        }
        return result;
    }

    /** A system that fails is fast, so a figure counts only with the right answers. */
    private void check(Load.Result result) throws IOException {
        long passed = result.answered() - result.refused();
        // Under a limit of one a minute, each key may rightly pass once, and in nginx's burst once more.
        long wrong = result.broken() + (load.denied() ? Math.max(0, passed - 2L * load.keys()) : result.refused());
        if (result.answered() == 0 || wrong > TOLERATED_WRONG_SHARE * result.answered()) {
            throw new IOException("wrong answers: " + result);
        }
        if (load.denied() && !answers429()) {
            throw new IOException("it refuses with another status than 429");
        }
    }

    private boolean answers429() throws IOException {
        for (int attempt = 0; attempt < 3; attempt++) {
            if (Probe.status(system.port(), load.target()) == 429) {
                return true;
            }
        }
        return false;
    }
}
