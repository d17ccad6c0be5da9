package rlgateway.app.offline;

import java.nio.file.Path;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import rlgateway.config.ConfigLoader;
import rlgateway.config.InvalidConfiguration;
import rlgateway.rules.settings.Configuration;

/** The first parameter of every offline command. */
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class RulesFile {
    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Parameters(index = "0", paramLabel = "FILE", description = "The configuration.")
    private Path file;

    public Configuration load() throws InvalidConfiguration {
        ConfigLoader.Loaded loaded = ConfigLoader.loadRules(file, System.getenv());
        loaded.printWarnings(command.commandLine().getErr());
        return loaded.configuration();
    }
}
