package rlgateway.app.offline.replay;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import rlgateway.app.offline.RulesFile;
import rlgateway.app.offline.Visit;
import rlgateway.config.InvalidConfiguration;
import rlgateway.config.TextFiles;
import rlgateway.rules.Hosts;
import rlgateway.rules.Refusal;

@Command(
        name = "replay",
        description = "Run an access log through the rules at its own times: who would be denied, by what, and when.",
        footer = {
            "",
            "Examples:",
            "  rl-gateway replay conf/minimal.conf /var/log/nginx/access.log",
            "  rl-gateway replay conf/minimal.conf access.log.2.gz access.log.1 --json",
            "  grep -v healthz access.log | rl-gateway replay conf/minimal.conf -"
        })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class ReplayCommand implements Callable<Integer> {
    private static final long PROGRESS_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final int LINES_BETWEEN_LOOKS = 1 << 14;

    @Spec
    private CommandSpec spec;

    @CommandLine.Mixin
    private RulesFile rules;

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "LOG",
            description = "nginx's combined format or the gateway's own, plain or gzipped; - for standard input.")
    private List<Path> logs;

    @Option(
            names = "--host",
            paramLabel = "NAME",
            defaultValue = Visit.DEFAULT_HOST,
            description = "The host of requests whose line names none. Default: ${DEFAULT-VALUE}.")
    private String host;

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    private long lastProgress = System.nanoTime();

    @Override
    public Integer call() throws InvalidConfiguration, IOException {
        try {
            Hosts.nameOf(host);
        } catch (Refusal e) {
            throw new ParameterException(
                    spec.commandLine(), "--host is not a host name; write one such as example.test");
        }
        Replay replay = new Replay(
                rules.load(), host, spec.commandLine().getParseResult().hasMatchedOption("--host"));
        boolean whole = true;
        for (Path log : logs) {
            whole &= read(log, replay);
        }
        JsonObject report = replay.finish();
        if (report.getLong("requests") == 0 && report.getLong("skipped") > 0) {
            whole = false;
            complain("no line holds an HTTP request; the log must be in nginx's combined format, or in the gateway's"
                    + " text or JSON");
        }
        PrintWriter out = spec.commandLine().getOut();
        if (json) {
            out.println(report.encodePrettily());
        } else {
            ReportText.print(report, out);
        }
        out.flush();
        return whole ? 0 : 1;
    }

    /** @return false if the log broke off, in which case what came before still counts */
    private boolean read(Path log, Replay replay) throws IOException {
        long count = 0;
        try (InputStream in = open(log)) {
            LogLines lines = new LogLines(in);
            for (String line = lines.next(); line != null; line = lines.next()) {
                replay.add(line);
                if (++count % LINES_BETWEEN_LOOKS == 0) {
                    showProgress(log, count, lines.bytesTaken());
                }
            }
            return true;
        } catch (IOException e) {
            if (count == 0) {
                throw new IOException(log + " " + TextFiles.whyUnreadable(e), e);
            }
            complain(
                    log + " breaks off after line " + count + " (" + e.getMessage() + "); the report covers that much");
            return false;
        }
    }

    private static InputStream open(Path log) throws IOException {
        return log.toString().equals("-") ? System.in : Files.newInputStream(log);
    }

    private void showProgress(Path log, long lines, long bytes) {
        if (System.nanoTime() - lastProgress >= PROGRESS_NANOS) {
            lastProgress = System.nanoTime();
            long size = log.toFile().length();
            String share = size > 0 ? ", " + Math.min(100, bytes * 100 / size) + "%" : "";
            spec.commandLine().getErr().printf(Locale.ROOT, "%s: %,d lines%s%n", log, lines, share);
        }
    }

    private void complain(String message) {
        spec.commandLine().getErr().println("rl-gateway: " + message);
    }
}
