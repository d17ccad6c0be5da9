package rlgateway.app.probe;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rlgateway.app.Main;
import rlgateway.engine.redis.RedisSentinels;
import rlgateway.engine.redis.RedisServer;

class RedisStepsTest {
    private final StringWriter out = new StringWriter();

    @TempDir
    Path folder;

    @Test
    void walksToAVerdictAndThenMeasuresLoad() throws IOException {
        assertThat(probe("url = \"" + RedisServer.shared().url() + "\"", "--clients=8", "--requests=500"))
                .isZero();
        assertThat(out.toString().lines().map(line -> line.split(" +", -1)[1]))
                .containsExactly("engine", "server", "role", "eviction", "verdict", "load", "latency");
        assertThat(out.toString()).contains("500 allowed").doesNotContain("warn");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            maxmemory-policy volatile-lru            | 0 | warn +eviction .*volatile-lru.*set noeviction
            user default on nopass ~* +@all -info    | 0 | warn +eviction .*does not tell
            user default on nopass ~* +@all -eval    | 1 | FAIL +verdict .*NOPERM
            requirepass hunter2                      | 1 | FAIL +server .*NOAUTH.*password-file
            replicaof 127.0.0.1 SPARE_PORT           | 1 | FAIL +role .*is a replica
            """)
    void namesWhatIsWrongWithAServer(String setting, int status, String expected) throws IOException {
        try (var server = RedisServer.start(setting.replace("SPARE_PORT", Integer.toString(RedisServer.freePort())))) {
            assertThat(probe("url = \"" + server.url() + "\""))
                    .as(out.toString())
                    .isEqualTo(status);
        }
        assertThat(out.toString()).containsPattern(expected);
    }

    @Test
    void namesAServerOfAnotherKindThanConfigured() throws IOException {
        try (var node = RedisServer.start("cluster-enabled yes", "cluster-port " + RedisServer.freePort());
                var sentinel = RedisServer.sentinel()) {
            assertThat(probe("url = \"" + node.url() + "\"")).isOne();
            assertThat(probe("url = \"" + sentinel.url() + "\"")).isOne();
            assertThat(probe("cluster = [\"" + RedisServer.shared().url() + "\"]"))
                    .isOne();
        }
        assertThat(out.toString()).contains("add cluster = true", "engine.sentinels", "cluster support disabled");
    }

    @Test
    void namesADeadSentinelThatAHealthyOneWouldHide() throws IOException {
        String dead = "127.0.0.1:" + RedisServer.freePort();
        try (var group = new RedisSentinels(30_000)) {
            assertThat(probe("sentinels = [\"%s\", \"%s\"], primary = main".formatted(group.sentinel.url(), dead)))
                    .isZero();
            assertThat(out.toString())
                    .containsPattern("warn +sentinel +" + dead + ".*refused")
                    .contains(group.primary.address() + " is a primary");
        }
    }

    private int probe(String engine, String... options) throws IOException {
        Path file = Files.writeString(folder.resolve("gateway.conf"), """
                listen = "127.0.0.1:0"
                engine { type = redis, timeout = 20s, %s }
                locations = [ { respond { status = 200 } } ]
                """.formatted(engine));
        String[] arguments =
                ("probe\n" + file + "\n" + String.join("\n", options)).lines().toArray(String[]::new);
        return Main.commandLine().setOut(new PrintWriter(out)).execute(arguments);
    }
}
