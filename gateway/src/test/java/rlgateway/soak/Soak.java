package rlgateway.soak;

import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import rlgateway.app.VertxSettings;

/** What scripts/soak runs. */
@Command(
        name = "scripts/soak",
        description = "Run the gateway on a 256 MiB heap under mixed traffic and faults, then check its books.")
final class Soak implements Callable<Integer> {
    /** For clients and upstreams. With one loop for all, a busy machine would hold the whole run back. */
    static final Vertx VERTX = Vertx.vertx(VertxSettings.options().setEventLoopPoolSize(12));

    /** A request that takes longer has hung. */
    static final Duration PATIENCE = Duration.ofMinutes(2);

    enum Choice {
        LOCAL,
        REDIS,
        RATELIMITLY,
        ALL
    }

    @Option(
            names = "--engine",
            split = ",",
            defaultValue = "all",
            description = "local, redis, ratelimitly or all (the default). Several run side by side.")
    List<Choice> engines;

    @Option(names = "--duration", defaultValue = "20m", description = "Such as 90s, 20m (the default) or 2h.")
    Duration duration;

    @Option(names = "--rate", defaultValue = "150", description = "The most requests a second for each engine (150).")
    int rate;

    @Option(names = "--leaks", description = "Use Netty's strictest leak detection, and fail on a report.")
    boolean leaks;

    @Option(names = "--seed", description = "Repeat the choices of an earlier run; their timing still varies.")
    long seed = ThreadLocalRandom.current().nextInt(1_000_000);

    @Option(names = "--folder", required = true, hidden = true)
    Path folder;

    @Option(names = "--help", usageHelp = true, description = "Show this.")
    boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Soak())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(Duration.class, text -> Duration.parse("PT" + text))
                .execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        System.out.printf("seed %d, %d s after a warm-up; files in %s%n", seed, duration.toSeconds(), folder);
        List<Callable<Boolean>> runs = new ArrayList<>();
        for (Choice engine : List.of(Choice.LOCAL, Choice.REDIS, Choice.RATELIMITLY)) {
            if (engines.contains(engine) || engines.contains(Choice.ALL)) {
                runs.add(new Run(this, engine));
            }
        }
        boolean passed = true;
        for (Future<Boolean> run : Executors.newCachedThreadPool().invokeAll(runs)) {
            passed &= run.get();
        }
        return passed ? 0 : 1;
    }
}
