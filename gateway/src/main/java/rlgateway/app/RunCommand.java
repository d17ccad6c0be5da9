package rlgateway.app;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import rlgateway.config.ConfigLoader;
import rlgateway.config.InvalidConfiguration;

@Command(
        name = "run",
        description = "Serve. SIGHUP reloads and reopens the log; SIGTERM drains, then exits.",
        customSynopsis = {"rl-gateway run FILE", "       rl-gateway run --to URL --rate RATE [--listen ADDR]"},
        footer = {
            "",
            "Examples:",
            "  rl-gateway run conf/minimal.conf",
            "  rl-gateway run --to http://127.0.0.1:3000 --rate 10/s"
        })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class RunCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "FILE", arity = "0..1", description = "The configuration.")
    private @Nullable Path file;

    @Option(names = "--to", paramLabel = "URL", description = "Without a file: the one upstream.")
    private @Nullable String to;

    @Option(names = "--rate", paramLabel = "RATE", description = "Without a file: the limit for each client address.")
    private @Nullable String rate;

    @Option(names = "--listen", paramLabel = "ADDR", description = "Without a file: where to listen (127.0.0.1:8080).")
    private @Nullable String listen;

    @Override
    public Integer call() throws InvalidConfiguration, IOException, InterruptedException {
        Foreground.run(source(file, to, rate), gateway -> {});
        return 0;
    }

    private ConfigSource source(@Nullable Path file, @Nullable String to, @Nullable String rate) {
        if (file != null && to == null && rate == null && listen == null) {
            return () -> ConfigLoader.load(file, System.getenv());
        }
        if (file == null && to != null && rate != null) {
            return () -> ConfigLoader.fromFlags(to, rate, listen);
        }
        throw new ParameterException(spec.commandLine(), "Give either a FILE alone, or both --to and --rate.");
    }
}
