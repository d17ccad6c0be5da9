package rlgateway.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;
import rlgateway.app.Main;

/** The parsers of access logs, through the command that reads them. */
class LogFuzz {
    private static final CommandLine COMMANDS = Main.commandLine();

    @TempDir
    static Path folder;

    @FuzzTest
    void logLines(byte[] input) throws IOException {
        Path rules = Files.writeString(folder.resolve("gateway.conf"), """
                buckets.a { key = "$remote_addr $http_user_agent $arg_k", rate = "1/s", wait = 1s }
                buckets.b { key = all, in-flight = 1 }
                locations = [ { upstream = "http://127.0.0.1:1", buckets = [a, b] } ]
                """);
        Path log = Files.write(folder.resolve("access.log"), input);
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();

        int status = COMMANDS.setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute("replay", rules.toString(), log.toString(), "--json");

        assertThat(err.toString()).doesNotContain("\tat ");
        if (status == 0) {
            JsonObject report = new JsonObject(out.toString());
            assertThat(report.getLong("allowed") + report.getLong("denied"))
                    .isLessThanOrEqualTo(report.getLong("requests"));
        } else {
            assertThat(err.toString()).isNotBlank().doesNotContain(": null");
        }
    }
}
