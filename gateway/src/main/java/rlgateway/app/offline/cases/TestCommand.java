package rlgateway.app.offline.cases;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import rlgateway.app.offline.RulesFile;
import rlgateway.app.offline.TextTable;
import rlgateway.config.InvalidConfiguration;
import rlgateway.rules.settings.Configuration;

@Command(
        name = "test",
        description = "Run requests at stated times through the rules, and compare the verdicts with those expected.",
        footer = {
            "",
            "Example:",
            "  rl-gateway test conf/login.conf conf/login.cases",
            "",
            "A case file:",
            "  case the sixth failed login is denied",
            "    5x POST /api/login from=203.0.113.9 reply=401 => allow",
            "    10s POST /api/login from=203.0.113.9 => deny by=failed-logins"
        })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class TestCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @CommandLine.Mixin
    private RulesFile rules;

    @Parameters(index = "1", paramLabel = "CASES", description = "The case file.")
    private Path file;

    @Override
    public Integer call() throws InvalidConfiguration, IOException {
        Configuration configuration = rules.load();
        CaseFile cases = CaseFile.read(file, configuration);
        if (!cases.problems().isEmpty()) {
            cases.problems().forEach(spec.commandLine().getErr()::println);
            return 1;
        }
        PrintWriter out = spec.commandLine().getOut();
        int failed = 0;
        for (Case each : cases.cases()) {
            List<CaseRun.Difference> differences = new CaseRun(configuration, each).differences();
            out.println((differences.isEmpty() ? "ok    " : "FAIL  ") + TextTable.printable(each.name()));
            differences.forEach(difference -> print(difference, out));
            failed += differences.isEmpty() ? 0 : 1;
        }
        out.println(cases.cases().size() - failed + " passed, " + failed + " failed");
        out.flush();
        return failed == 0 ? 0 : 1;
    }

    private void print(CaseRun.Difference difference, PrintWriter out) {
        Case.Requests step = difference.step();
        String which = step.count() == 1
                ? ""
                : ", request " + difference.number() + " of " + step.count() + " (" + difference.inAll() + " differ)";
        String path = step.visit().target().replaceFirst("\\?.*", "");
        out.println("      " + file + ":" + step.line() + ": " + step.visit().method() + " " + TextTable.printable(path)
                + " at " + Expectation.duration(step.millisOf(difference.number())) + which);
        new TextTable()
                .row("expected", step.expectation().toString())
                .row(
                        "got",
                        Expectation.of(difference.result())
                                .brief(step.expectation())
                                .toString())
                .print(out, "        ");
    }
}
