package rlgateway.rules.settings;

/**
 * Somewhere to listen or connect.
 *
 * @param host a name, or an address without brackets
 * @param port for a listener, 0 takes any free one
 */
public record Address(String host, int port) {
    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
