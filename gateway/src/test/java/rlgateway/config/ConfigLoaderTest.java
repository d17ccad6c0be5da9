package rlgateway.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static rlgateway.config.TestConfigs.request;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rlgateway.client.dns.ResolverSettings;
import rlgateway.client.key.ApiKey;
import rlgateway.client.key.Auth;
import rlgateway.client.key.Dialect;
import rlgateway.rules.Action;
import rlgateway.rules.Bucket;
import rlgateway.rules.Location;
import rlgateway.rules.Rate;
import rlgateway.rules.Template;
import rlgateway.rules.Upstream;
import rlgateway.rules.settings.Address;
import rlgateway.rules.settings.Configuration;
import rlgateway.rules.settings.EngineSettings;
import rlgateway.rules.settings.Listener;
import rlgateway.rules.settings.RatelimitlySettings;

class ConfigLoaderTest {
    private static final String ROUTE = "\nlocations = [ { path = \"/\", upstream = \"http://127.0.0.1:3000\" } ]\n";

    @TempDir
    Path folder;

    private Configuration load(String hocon) throws Exception {
        return TestConfigs.load(folder, hocon);
    }

    private static List<String> bucketNames(Location location) {
        return location.protection().buckets().stream()
                .map(bucket -> bucket.name() + (bucket.shadow() ? " in shadow" : ""))
                .toList();
    }

    @Test
    void theSmallestFileGetsTheDefaults() throws Exception {
        Configuration configuration = load("""
                buckets.per-ip { key = "$remote_addr", rate = "100/s" }
                locations = [ { path = "/", upstream = "http://127.0.0.1:3000", buckets = [per-ip] } ]
                """);

        assertThat(configuration.listeners())
                .containsExactly(new Listener(new Address("127.0.0.1", 8080), false, List.of()));
        assertThat(configuration.admin()).isNull();
        assertThat(configuration.resolver()).isEqualTo(ResolverSettings.DEFAULTS);
        assertThat(configuration.engine().store()).isEqualTo(new EngineSettings.Local());
        assertThat(configuration.limits().maxHeaderSize()).isEqualTo(32 * 1024);
        assertThat(configuration.upstreams().get(0).servers())
                .containsExactly(new Upstream.Server(Upstream.Protocol.HTTP, "127.0.0.1", 3000));
        assertThat(configuration.buckets().get("per-ip").rate().fallback()).contains(new Rate(100, 1000));
        assertThat(configuration.files()).containsExactly(folder.resolve("gateway.conf"));
    }

    @Test
    void locationsAddToTheRulesOfDefaultsAndReplaceTheRest() throws Exception {
        List<Location> locations = load("""
                buckets { a { key = all, rate = "1/s" }, b { key = all, rate = "2/s" }, c { key = all, rate = "3/s" } }
                groups.both = [a, b]
                defaults { upstream = "http://127.0.0.1:1", buckets = a, fail-status = 503, allow = "10.0.0.0/8" }
                locations = [
                  { path = "/adds", buckets = [both, c] }
                  { path = "/drops", inherit = false, buckets = [c] }
                  { path = "/tries", shadow = true, buckets = [both], fail-status = 500, allow = all }
                ]
                """).locations().inOrder();

        assertThat(bucketNames(locations.get(0))).containsExactly("a", "b", "c");
        assertThat(bucketNames(locations.get(1))).containsExactly("c");
        assertThat(bucketNames(locations.get(2))).containsExactly("a", "b in shadow");
        assertThat(locations).extracting(each -> each.protection().failStatus()).containsExactly(503, 503, 500);
        assertThat(locations).extracting(each -> each.access().allow() != null).containsExactly(true, true, false);
    }

    @Test
    void anExactCaseWinsThenRegexesInLineOrder() throws Exception {
        Configuration configuration = load("""
                early = first
                variables.kind { by = "$http_user_agent", default = other, cases {
                  "~z" = zed
                  "~*A" = ${early}
                  za = exact
                  curl/8.5.0 = dotted
                  007 = 010
                } }
                locations = [ { respond { body = "$kind" } } ]
                """);
        Template body = ((Action.Respond)
                        configuration.locations().inOrder().get(0).action())
                .reply()
                .body();

        for (Map.Entry<String, String> row : Map.of(
                        "az", "zed", "a", "first", "za", "exact", "curl/8.5.0", "dotted", "007", "010", "q", "other")
                .entrySet()) {
            assertThat(body.render(request(configuration, "GET", "/", "User-Agent: " + row.getKey())))
                    .isEqualTo(row.getValue());
        }
    }

    @Test
    void unquotedNetworksKeepTheirDots() throws Exception {
        Configuration configuration = load("""
                variables.zone { by = "$remote_addr", networks { 192.0.0.0/8 = wide, 192.0.2.0/24 = narrow } }
                locations = [ { when { "$zone" = narrow }, respond {} } ]
                """);

        assertThat(configuration
                        .locations()
                        .match(request(configuration, "GET", "/"))
                        .name())
                .isEqualTo("/");
    }

    @Test
    void includesAndTheirFilesAreFoundFromTheFileThatNamesThem() throws Exception {
        Files.createDirectory(folder.resolve("more"));
        Files.writeString(folder.resolve("more/keys.csv"), "key,plan\nk,pro\n");
        Files.writeString(folder.resolve("more/plans.conf"), """
                variables.plan { by = "$http_key", file = keys.csv, column = plan }
                buckets.a { key = "$plan", rate = "1/s" }
                locations += { path = "/first", respond {}, buckets = a }
                """);

        Configuration configuration = load("""
                include required(file("more/plans.conf"))
                buckets.a.rate = "2/s"
                locations += { path = "/second", respond {} }
                """);

        assertThat(configuration.locations().inOrder())
                .extracting(Location::origin)
                .containsExactly(folder + "/more/plans.conf:3", folder + "/gateway.conf:3");
        assertThat(configuration.buckets().get("a").rate().fallback()).contains(new Rate(2, 1000));
        assertThat(configuration.files()).hasSize(3).contains(folder.resolve("more/keys.csv"));
    }

    @Test
    void substitutionsSeeTheGivenEnvironmentAlone() throws Exception {
        Path file = Files.writeString(folder.resolve("gateway.conf"), """
                listen = "127.0.0.1:1"
                listen = ${?LISTEN}
                admin { listen = "127.0.0.1:0", token = ${?PATH} }
                workers = ${WORKERS}
                """ + ROUTE);

        ConfigLoader.Loaded loaded = ConfigLoader.load(file, Map.of("LISTEN", "[::1]:0", "WORKERS", "3"));

        assertThat(loaded.warnings()).isEmpty();
        assertThat(loaded.configuration().listeners().get(0).address()).isEqualTo(new Address("::1", 0));
        assertThat(loaded.configuration().workers()).isEqualTo(3);
        assertThat(loaded.configuration().admin().token()).isNull();
    }

    @Test
    void aFailedLoadTellsWhichFilesMayMendIt() {
        InvalidConfiguration failure =
                catchThrowableOfType(InvalidConfiguration.class, () -> load("include \"later.conf\"" + ROUTE));

        assertThat(failure.files())
                .containsExactlyInAnyOrder(folder.resolve("gateway.conf"), folder.resolve("later.conf"));
    }

    @Test
    void everyLocationHasANameOfItsOwn() throws Exception {
        Configuration configuration = load("""
                defaults.respond {}
                locations = [
                  { host = "Shop.Example.Test.", path = "/cart", methods = [post, GET] }
                  { path = "/", when { "$arg_a" = 1 } }
                  { name = "/#2", path = "/", when { "$arg_a" = 2 } }
                  { path = "/" }
                ]
                """);

        assertThat(configuration.locations().inOrder())
                .extracting(Location::name)
                .containsExactly("GET,POST shop.example.test/cart", "/", "/#2", "/#3");
    }

    @Test
    void aFileSavedOnWindowsReadsLikeAnyOther() throws Exception {
        Configuration configuration =
                load("\uFEFFlocations = [\r\n { respond.body = \"\"\"one\r\ntwo\"\"\" }\r\n]\r\n");

        Action.Respond respond =
                (Action.Respond) configuration.locations().inOrder().get(0).action();
        assertThat(respond.reply().body().text()).isEqualTo("one\ntwo");
    }

    @Test
    void theRatelimitlyKeyAndTenantMayComeFromTheEnvironment() throws Exception {
        String key = ApiKey.synthetic(Auth.AES, Dialect.CURRENT_1, 7);
        Path file = Files.writeString(folder.resolve("gateway.conf"), """
                engine { type = ratelimitly, bind = "127.0.0.1"
                  policy { type = custom, unit = 25ms, replays = 3, final-wait = 1, completion = true,
                           gap { type = exponential, first = 1, factor = 2, max = 4 } } }
                """ + ROUTE);

        Configuration configuration = ConfigLoader.load(
                        file, Map.of("RATELIMITLY_AUTH_KEY", key + "\n", "RATELIMITLY_TENANT", "t.example.test"))
                .configuration();

        RatelimitlySettings store = (RatelimitlySettings) configuration.engine().store();
        assertThat(store.key()).isEqualTo(ApiKey.parse(key));
        assertThat(store.tenant()).isEqualTo("t.example.test");
        assertThat(store.policy().horizon()).isEqualTo(Duration.ofMillis(25 * (1 + 2 + 4 + 4 + 1)));
        assertThat(configuration.toString()).doesNotContain(key.substring(10, 30));
    }

    @Test
    void flagsGiveOneLimitForEachAddress() throws Exception {
        Configuration configuration = ConfigLoader.fromFlags("http://127.0.0.1:3000", "10/s", "127.0.0.1:0")
                .configuration();

        Bucket bucket = configuration
                .locations()
                .inOrder()
                .get(0)
                .protection()
                .buckets()
                .get(0);
        assertThat(bucket.key().text()).isEqualTo("$remote_addr");
        assertThat(bucket.rate().fallback()).contains(new Rate(10, 1000));
    }

    @Test
    void flagsStayTextAndErrorsNameThem() {
        InvalidConfiguration failure = catchThrowableOfType(
                InvalidConfiguration.class, () -> ConfigLoader.fromFlags("${HOME}", "1/s\", shadow = \"true", "8080"));

        assertThat(failure.problems())
                .extracting(Problem::source)
                .containsExactlyInAnyOrder("--to", "--rate", "--listen");
    }
}
