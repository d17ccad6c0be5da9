package rlgateway.app;

import java.io.IOException;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import rlgateway.app.offline.cases.TestCommand;
import rlgateway.app.offline.explain.ExplainCommand;
import rlgateway.app.offline.replay.ReplayCommand;
import rlgateway.app.probe.ProbeCommand;
import rlgateway.config.InvalidConfiguration;

/** The command line. Exit status: 0 success, 1 invalid configuration or failed check, 2 wrong usage. */
@Command(
        name = "rl-gateway",
        mixinStandardHelpOptions = true,
        versionProvider = Version.class,
        scope = ScopeType.INHERIT,
        usageHelpWidth = 100,
        description = "A reverse proxy that decides, before any work reaches a backend, whether it may start.",
        subcommands = {
            DemoCommand.class,
            RunCommand.class,
            CheckCommand.class,
            ExplainCommand.class,
            TestCommand.class,
            ReplayCommand.class,
            ProbeCommand.class,
            CompletionCommand.class
        })
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        VertxSettings.applyToProcess();
        System.exit(commandLine().execute(arguments));
    }

    public static CommandLine commandLine() {
        return new CommandLine(new Main())
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler(Main::report);
    }

    private static int report(Exception failure, CommandLine command, ParseResult arguments) throws Exception {
        PrintWriter err = command.getErr();
        if (failure instanceof InvalidConfiguration invalid) {
            invalid.problems().forEach(err::println);
        } else if (failure instanceof IOException) {
            err.println("rl-gateway: " + failure.getMessage());
        } else {
            throw failure;
        }
        return 1;
    }
}
