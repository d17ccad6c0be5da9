package rlgateway.rules.settings;

import java.net.InetAddress;
import org.jspecify.annotations.Nullable;
import rlgateway.client.RequestPolicy;
import rlgateway.client.key.ApiKey;

/**
 * The settings of {@code engine.type = ratelimitly}.
 *
 * @param tenant the DNS domain under which the servers are published
 * @param bind the local address to send from; null for any
 */
public record RatelimitlySettings(
        ApiKey key, String tenant, @Nullable InetAddress bind, RequestPolicy policy) implements EngineSettings.Store {
    @Override
    public String type() {
        return "ratelimitly";
    }
}
