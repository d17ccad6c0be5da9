package rlgateway.engine.ratelimitly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rlgateway.config.ConfigLoader;
import rlgateway.config.InvalidConfiguration;

/** What loading a configuration says about its key, and about rules that the key cannot carry. */
class KeyChecksTest {
    /** The vendor's synthetic test key for its free plan: a horizon up to 300 ms, and windows up to a minute. */
    private static final String KEY =
            "rl-aes1qgpqqqqqqqqqqqqzqgpqyqszqgpqyqszqgpqyqszqgpqyqszqgpqyqszqgpqyqszqghjmu3sdl8zyx";

    @TempDir
    Path folder;

    @Test
    void acceptsRulesAtTheVeryLimitsOfTheKey() throws Exception {
        assertThat(load(KEY, "engine.policy.unit = 100ms", "5/min", 39).warnings())
                .isEmpty();
    }

    @Test
    void refusesAHorizonAWindowOrARequestThatTheKeyCannotCarry() {
        assertRefused(KEY, "engine.policy.unit = 101ms", "5/min", 1, "horizon is 303 ms and the key allows 300 ms");
        assertRefused(KEY, "", "5/61s", 1, "window is 61000 ms and the key allows 60000 ms");
        assertRefused(KEY, "", "5/15ms", 1, "steps of 10 ms");
        assertRefused(KEY, "", "5/s", 40, "one request holds 1200");
    }

    @Test
    void refusesABrokenKeyWithoutQuotingIt() {
        assertRefused(KEY.substring(0, 80), "", "5/s", 1, "checksum");
        assertRefused("", "engine.key = \"" + KEY + "q\"", "5/s", 1, "checksum");
        assertRefused("", "engine.key-file = \"" + KEY + "\"", "5/s", 1, "key-file");
    }

    @Test
    void warnsOfAKeyFileThatOthersCanRead() throws Exception {
        Path file = Files.writeString(folder.resolve("rl.key"), KEY + "\n");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
        assertThat(load("", "engine.key-file = rl.key", "5/s", 1).warnings()).isEmpty();
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));
        assertThat(load("", "engine.key-file = rl.key", "5/s", 1).warnings())
                .singleElement()
                .asString()
                .contains("key-file");
    }

    private void assertRefused(String key, String setting, String rate, int buckets, String reason) {
        assertThatThrownBy(() -> load(key, setting, rate, buckets))
                .isInstanceOf(InvalidConfiguration.class)
                .hasMessageContaining(reason)
                .hasMessageNotContaining(KEY.substring(30, 60));
    }

    private ConfigLoader.Loaded load(String key, String setting, String rate, int buckets)
            throws IOException, InvalidConfiguration {
        var names = IntStream.range(0, buckets).mapToObj(i -> "b" + i).toList();
        String hocon = "engine.type = ratelimitly\n" + setting + "\n"
                + names.stream()
                        .map(name -> "buckets." + name + " { key = all, rate = \"" + rate + "\" }\n")
                        .collect(Collectors.joining())
                + "locations = [ { buckets = " + names + ", fail = close, respond.status = 200 } ]";
        return ConfigLoader.load(
                Files.writeString(folder.resolve("gateway.conf"), hocon), Map.of("RATELIMITLY_AUTH_KEY", key));
    }
}
