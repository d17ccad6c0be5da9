package rlgateway.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rlgateway.rules.settings.Address;
import rlgateway.rules.settings.RedisSettings;
import rlgateway.rules.settings.RedisSettings.Login;
import rlgateway.rules.settings.Secret;

class RedisReaderTest {
    @TempDir
    Path folder;

    @Test
    void hasDefaults() throws Exception {
        assertThat(read("url = \"redis://store\""))
                .isEqualTo(new RedisSettings(
                        new RedisSettings.Single(new Address("store", 6379)),
                        Login.NONE,
                        0,
                        null,
                        Duration.ofMillis(100),
                        "rl",
                        Duration.ofSeconds(10)));
    }

    @ParameterizedTest
    @CsvSource({
        "redis://:hunter2@h, , hunter2, h:6379, 0, false",
        "redis://hunter2@h/, , hunter2, h:6379, 0, false",
        "REDISS://ann:hunter2+a%20b@c/d@[::1]:7000/4, ann, hunter2+a b@c/d, [::1]:7000, 4, true",
        "valkeys://default:hunter2@redis_1:1, default, hunter2, redis_1:1, 0, true",
        "hunter2@h:7, , hunter2, h:7, 0, false"
    })
    void readsUrlsAsProvidersWriteThem(String url, String user, String password, String at, int database, boolean tls)
            throws Exception {
        RedisSettings settings = read("url = \"" + url + "\"");
        assertThat(settings.login()).isEqualTo(new Login(user, new Secret(password)));
        assertThat(settings.deployment().seeds()).hasToString("[" + at + "]");
        assertThat(settings.database()).isEqualTo(database);
        assertThat(settings.tls() != null).isEqualTo(tls);
        assertThat(settings.toString()).doesNotContain("hunter2");
    }

    @Test
    void aClusterIsAListOfNodesOrOneUrl() throws Exception {
        var cluster = new RedisSettings.Cluster(List.of(new Address("a", 6379)));
        assertThat(read("cluster = [\"redis://a\"]").deployment()).isEqualTo(cluster);
        assertThat(read("url = \"redis://:pw@a\", cluster = true").deployment()).isEqualTo(cluster);
        assertThat(read("url = \"redis://a\", cluster = false").deployment()).isInstanceOf(RedisSettings.Single.class);
    }

    @Test
    void readsSentinelsWithALoginOfTheirOwn() throws Exception {
        RedisSettings settings = read("""
                sentinels = ["rediss://a", "b:5000"], primary = main, database = 2
                password = data, sentinel-login { user = watcher, password = watch }""");
        assertThat(settings.deployment())
                .isEqualTo(new RedisSettings.Sentinel(
                        List.of(new Address("a", 26379), new Address("b", 5000)),
                        "main",
                        new Login("watcher", new Secret("watch"))));
        assertThat(settings.login()).isEqualTo(new Login(null, new Secret("data")));
        assertThat(settings.database()).isEqualTo(2);
        assertThat(settings.tls()).isNotNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            timeout = 1s                                      | engine.url: is missing
            url = "http://:hunter2@h"                         | start it with redis://
            url = "redis://:hunter2@h:99999"                  | port up to 65535
            url = "redis://:hunter2%zz@h"                     | write it as %25
            url = "redis://h?password=hunter2"                | not a database number
            url = "redis://:hunter2@h", password = hunter2    | keep one of them
            url = "redis://h/1", database = 2                 | keep one of them
            url = "redis://h", user = ann                     | has no password
            url = "redis://h", password-file = absent         | engine.password-file
            url = "redis://h", tls.sni = h                    | write rediss://
            url = "redis://h", primary = main                 | belongs with sentinels
            url = "redis://h", cluster = ["a:1"]              | keep one of them
            url = "redis://h/1", cluster = true               | only database 0
            url = "redis://h", prefix = "{a}"                 | not a usable prefix
            url = "redis://h", lease = 10ms                   | from 1s to 1h
            url = "redis://h", tenant = a                     | belongs to another engine
            sentinels = ["h:1"]                               | engine.primary: is missing
            cluster = []                                      | engine.cluster
            cluster = ["redis://a", "rediss://b"]             | write rediss://
            cluster = ["redis://:hunter2@a"]                  | write them as user
            cluster = ["a:1"], database = 1                   | only database 0
            """)
    void saysWhatIsWrongAndShowsNoPassword(String settings, String message) {
        assertThatThrownBy(() -> read(settings))
                .isInstanceOf(InvalidConfiguration.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }

    private RedisSettings read(String settings) throws IOException, InvalidConfiguration {
        String hocon = """
                listen = "127.0.0.1:0"
                engine { type = redis, %s }
                locations = [ { respond { status = 200 } } ]
                """.formatted(settings);
        return (RedisSettings) TestConfigs.load(folder, hocon).engine().store();
    }
}
