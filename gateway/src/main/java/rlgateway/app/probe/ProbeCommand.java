package rlgateway.app.probe;

import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import rlgateway.app.VertxSettings;
import rlgateway.client.dns.DnsResolver;
import rlgateway.config.ConfigLoader;
import rlgateway.config.InvalidConfiguration;
import rlgateway.config.Quantities;
import rlgateway.rules.settings.Configuration;
import rlgateway.rules.settings.EngineSettings;
import rlgateway.rules.settings.RatelimitlySettings;
import rlgateway.rules.settings.RedisSettings;

@Command(
        name = "probe",
        description = "Check the engine step by step; with load options, also measure its rate and latency.",
        footer = {
            "",
            "Examples:",
            "  rl-gateway probe gateway.conf",
            "  rl-gateway probe gateway.conf --clients 64 --duration 10s"
        })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class ProbeCommand implements Callable<Integer> {
    private static final int MOST_CLIENTS = 10_000;
    private static final Duration USUAL_DURATION = Duration.ofSeconds(5);

    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "FILE", description = "The configuration.")
    private Path file;

    @Option(names = "--clients", paramLabel = "N", description = "Load: calls under way at once (1).")
    private @Nullable Integer clients;

    @Option(names = "--requests", paramLabel = "N", description = "Load: stop after this many calls.")
    private @Nullable Long requests;

    @Option(names = "--duration", paramLabel = "D", description = "Load: stop after this time (5s).")
    private @Nullable String duration;

    @Override
    public Integer call() throws InvalidConfiguration {
        Load.Plan load = loadPlan();
        ConfigLoader.Loaded loaded = ConfigLoader.load(file, System.getenv());
        loaded.printWarnings(spec.commandLine().getErr());
        Configuration configuration = loaded.configuration();
        EngineSettings.Store store = configuration.engine().store();
        var checklist = new Checklist(spec.commandLine().getOut());
        int workers = load == null ? 1 : Math.min(load.clients(), configuration.workers());
        Vertx vertx = Vertx.vertx(
                VertxSettings.options().setEventLoopPoolSize(workers).setPreferNativeTransport(true));
        try (var resolver = new DnsResolver(configuration.resolver())) {
            checklist.pass("engine", store.type());
            stepsOfItsOwn(store, resolver, vertx.getOrCreateContext(), checklist);
            if (!checklist.hasFailed()) {
                try (var engine = new EngineSteps(store, resolver, vertx, workers, checklist)) {
                    if (engine.checkVerdict() && load != null) {
                        engine.measure(load);
                    }
                }
            }
        } finally {
            vertx.close().await();
        }
        return checklist.hasFailed() ? 1 : 0;
    }

    private static void stepsOfItsOwn(
            EngineSettings.Store store, DnsResolver resolver, Context context, Checklist checklist) {
        if (store instanceof RatelimitlySettings settings) {
            new RatelimitlySteps(settings, resolver, context, checklist).run();
        } else if (store instanceof RedisSettings settings) {
            new RedisSteps(settings, resolver, context, checklist).run();
        }
    }

    /** Null if no load was asked for. */
    private Load.@Nullable Plan loadPlan() {
        if (clients == null && requests == null && duration == null) {
            return null;
        }
        int atOnce = clients == null ? 1 : clients;
        require(atOnce >= 1 && atOnce <= MOST_CLIENTS, "--clients must be from 1 to " + MOST_CLIENTS);
        if (requests != null) {
            require(duration == null, "give --requests or --duration, not both");
            require(requests >= 1, "--requests must be at least 1");
            return Load.Plan.ofRequests(atOnce, requests);
        }
        Duration time = duration == null ? USUAL_DURATION : Duration.ofMillis(Quantities.millisOf(duration));
        require(time.toMillis() >= 1 && time.toDays() < 1, "--duration needs a unit and must be under a day, like 10s");
        return new Load.Plan(atOnce, Long.MAX_VALUE, time);
    }

    private void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new ParameterException(spec.commandLine(), otherwise);
        }
    }
}
