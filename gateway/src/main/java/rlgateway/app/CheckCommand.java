package rlgateway.app;

import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import rlgateway.config.ConfigLoader;
import rlgateway.config.ConfigLoader.Loaded;
import rlgateway.config.InvalidConfiguration;
import rlgateway.rules.settings.Configuration;

@Command(
        name = "check",
        description = "Check all that run would, without the network, and report every error.",
        footer = {"", "Example:", "  rl-gateway check conf/minimal.conf"})
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class CheckCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "FILE", description = "The configuration.")
    private Path file;

    @Override
    public Integer call() throws InvalidConfiguration {
        Loaded loaded = ConfigLoader.load(file, System.getenv());
        loaded.printWarnings(spec.commandLine().getErr());
        Configuration configuration = loaded.configuration();
        spec.commandLine()
                .getOut()
                .printf(
                        "%s is valid: %s, %s, %s, engine %s%s%n",
                        file,
                        count(configuration.locations().inOrder().size(), "location"),
                        count(configuration.buckets().size(), "bucket"),
                        count(configuration.guards().size(), "guard"),
                        configuration.engine().store().type(),
                        loaded.warnings().isEmpty()
                                ? ""
                                : "; " + count(loaded.warnings().size(), "warning"));
        return 0;
    }

    private static String count(int number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
