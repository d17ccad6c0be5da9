package rlgateway.config;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.settings.Address;
import rlgateway.rules.settings.Listener;
import rlgateway.rules.settings.RedisSettings;
import rlgateway.rules.settings.RedisSettings.Login;
import rlgateway.rules.settings.Secret;

/** Reads the settings of {@code engine.type = redis}. */
final class RedisReader {
    private static final int PORT = 6379;
    private static final int SENTINEL_PORT = 26379;
    private static final List<String> FLAGS = List.of("true", "yes", "on", "false", "no", "off");

    private RedisReader() {}

    static @Nullable RedisSettings read(Section engine) {
        // A provider's cluster has one endpoint, whose URL often holds the login too.
        boolean flagged = engine.has("cluster") && FLAGS.stream().anyMatch(engine.at("cluster")::is);
        String source = requireNonNullElse(
                flagged ? engine.oneOf("url", "sentinels") : engine.oneOf("url", "sentinels", "cluster"), "url");
        boolean cluster = flagged ? engine.get("cluster", Values::flag, "false") : source.equals("cluster");
        if (cluster && source.equals("sentinels")) {
            engine.at("cluster").error("cannot stand beside sentinels; keep one of them");
        }
        List<RedisUrl> servers = servers(engine, source);
        RedisUrl first = servers.isEmpty() ? null : servers.get(0);
        RedisSettings.Deployment deployment = deployment(engine, source, cluster, servers);
        Login login = login(engine, first == null ? Login.NONE : first.login());
        int database = database(engine, cluster, first == null ? null : first.database());
        RedisSettings.Tls tls = tls(engine, source, servers);
        Duration timeout = engine.get("timeout", between("1ms", "1min"), "100ms");
        String prefix = engine.get("prefix", RedisReader::prefix, "rl");
        Duration lease = engine.get("lease", between("1s", "1h"), "10s");
        return deployment == null ? null : new RedisSettings(deployment, login, database, tls, timeout, prefix, lease);
    }

    private static List<RedisUrl> servers(Section engine, String source) {
        if (source.equals("url")) {
            RedisUrl url =
                    engine.required("url", setting -> RedisUrl.read(setting, PORT), "\"redis://127.0.0.1:6379\"");
            return url == null ? List.of() : List.of(url);
        }
        return engine.nonEmptyList(source, setting -> {
            RedisUrl url = RedisUrl.read(setting, source.equals("sentinels") ? SENTINEL_PORT : PORT);
            if (!url.login().equals(Login.NONE) || url.database() != null) {
                throw new Mistake("holds a login or a database; write them as user, password-file and database");
            }
            return url;
        });
    }

    private static RedisSettings.@Nullable Deployment deployment(
            Section engine, String source, boolean cluster, List<RedisUrl> servers) {
        List<Address> seeds = servers.stream().map(RedisUrl::address).distinct().toList();
        if (source.equals("sentinels")) {
            String primary = engine.required("primary", Values::word, "mymaster");
            Login login = login(engine.section("sentinel-login"), Login.NONE);
            return primary == null || seeds.isEmpty() ? null : new RedisSettings.Sentinel(seeds, primary, login);
        }
        for (String key : List.of("primary", "sentinel-login")) {
            if (engine.has(key)) {
                engine.at(key).error("belongs with sentinels; list them in place of " + source + ", or remove it");
            }
        }
        if (seeds.isEmpty()) {
            return null;
        }
        return cluster ? new RedisSettings.Cluster(seeds) : new RedisSettings.Single(seeds.get(0));
    }

    private static Login login(Section section, Login inUrl) {
        String source = section.oneOf("password-file", "password");
        Secret password = source == null
                ? inUrl.password()
                : section.optional(source, source.equals("password") ? Values::secret : Values::secretFile);
        String user = section.has("user") ? section.optional("user", Values::word) : inUrl.user();
        if (source != null && inUrl.password() != null) {
            section.at(source).error("url holds a password too; keep one of them");
        }
        if (section.has("user") && inUrl.user() != null) {
            section.at("user").error("url names a user too; keep one of them");
        }
        if (user != null && source == null && password == null) {
            section.at("user").error("has no password; add password-file = \"redis.password\"");
        }
        return new Login(user, password);
    }

    private static int database(Section engine, boolean cluster, @Nullable Integer inUrl) {
        int database = requireNonNullElse(inUrl, engine.get("database", Values.integer(0, 99_999), "0"));
        if (engine.has("database") && inUrl != null) {
            engine.at("database").error("url names a database too; keep one of them");
        } else if (database != 0 && cluster) {
            engine.at("database").error("a cluster has only database 0; remove it, and set prefix to keep keys apart");
        }
        return database;
    }

    private static RedisSettings.@Nullable Tls tls(Section engine, String source, List<RedisUrl> servers) {
        List<Boolean> schemes = servers.stream()
                .map(RedisUrl::tls)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        boolean wanted = engine.has("tls") || schemes.contains(true);
        if (wanted && schemes.contains(false)) {
            engine.at(source)
                    .error("redis:// is plain TCP, beside settings that ask for TLS; write rediss:// throughout");
        }
        Section tls = engine.section("tls");
        String ca = tls.optional("ca", Certificates::chain);
        String sni = tls.optional("sni", setting -> Addresses.hostName(Values.word(setting)));
        Listener.Certificate own = tls.optional("client", Certificates::pair);
        return wanted ? new RedisSettings.Tls(ca, sni, own) : null;
    }

    /** A brace would take the place of the hash tag, and other signs would need escaping in a key pattern. */
    private static String prefix(Setting setting) {
        String prefix = Values.word(setting);
        if (!prefix.matches("[\\w.:/-]{1,64}")) {
            throw new Mistake("is not a usable prefix; write up to 64 letters, digits and any of _ . : / -");
        }
        return prefix;
    }

    private static Function<Setting, Duration> between(String least, String most) {
        return setting -> {
            Duration duration = Quantities.duration(setting);
            if (duration.toMillis() < Quantities.millisOf(least) || duration.toMillis() > Quantities.millisOf(most)) {
                throw new Mistake("is out of range; write a duration from " + least + " to " + most);
            }
            return duration;
        };
    }
}
