package rlgateway.rules.settings;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings of {@code engine.type = redis}.
 *
 * @param login for the servers that hold the data
 * @param tls null for plain TCP
 * @param timeout how long a request waits for its verdict
 * @param lease how long a slot outlives a gateway that has stopped renewing it
 */
public record RedisSettings(
        Deployment deployment,
        Login login,
        int database,
        @Nullable Tls tls,
        Duration timeout,
        String prefix,
        Duration lease)
        implements EngineSettings.Store {

    @Override
    public String type() {
        return "redis";
    }

    public sealed interface Deployment {
        /** The servers that the configuration names. */
        List<Address> seeds();
    }

    public record Single(Address server) implements Deployment {
        @Override
        public List<Address> seeds() {
            return List.of(server);
        }
    }

    /**
     * @param primary the name under which the sentinels monitor it
     * @param login for the sentinels themselves
     */
    public record Sentinel(List<Address> seeds, String primary, Login login) implements Deployment {}

    public record Cluster(List<Address> seeds) implements Deployment {}

    /** @param user null for the default user */
    public record Login(@Nullable String user, @Nullable Secret password) {
        public static final Login NONE = new Login(null, null);
    }

    /**
     * @param caPem the certificates to trust; null for the JDK's
     * @param sni the name to ask for and verify; null for each server's own
     * @param certificate for servers that ask clients for one
     */
    public record Tls(@Nullable String caPem, @Nullable String sni, Listener.@Nullable Certificate certificate) {}
}
