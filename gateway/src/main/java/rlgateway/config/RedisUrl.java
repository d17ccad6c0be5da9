package rlgateway.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.settings.Address;
import rlgateway.rules.settings.RedisSettings.Login;
import rlgateway.rules.settings.Secret;

/**
 * A server as providers write it, {@code redis[s]://[[user]:password@]host[:port][/database]}, or as {@code host:port}.
 * No message quotes it, because it may hold a password.
 *
 * @param tls null if there is no scheme
 */
record RedisUrl(
        @Nullable Boolean tls,
        Login login,
        Address address,
        @Nullable Integer database) {
    private static final Pattern PARTS = Pattern.compile("(?:(\\w+)://)?(?:(.*)@)?([^/?#]*)(.*)");

    static RedisUrl read(Setting setting, int defaultPort) {
        Matcher url = PARTS.matcher(Values.secret(setting).reveal());
        if (!url.matches()) {
            throw new Mistake("is not a URL; write one such as \"redis://127.0.0.1:6379\"");
        }
        Boolean tls = url.group(1) == null ? null : usesTls(url.group(1));
        Address address = Addresses.address(url.group(3), defaultPort);
        if (address.port() == 0) {
            throw new Mistake("has port 0; name the server's port");
        }
        String path = url.group(4);
        if (!path.matches("(/[0-9]{0,5})?")) {
            throw new Mistake("has a path or query that is not a database number; end it after the port, or as in /2");
        }
        Login login = url.group(2) == null ? Login.NONE : login(url.group(2));
        return new RedisUrl(tls, login, address, path.length() > 1 ? Integer.valueOf(path.substring(1)) : null);
    }

    private static boolean usesTls(String scheme) {
        return switch (scheme.toLowerCase(Locale.ROOT)) {
            case "redis", "valkey" -> false;
            case "rediss", "valkeys" -> true;
            default -> throw new Mistake("is not a Redis URL; start it with redis://, or rediss:// for TLS");
        };
    }

    /** One word alone is a password, as for redis-cli. */
    private static Login login(String text) {
        int colon = text.indexOf(':');
        String user = unescape(text.substring(0, Math.max(0, colon)));
        String password = unescape(text.substring(colon + 1));
        return new Login(user.isEmpty() ? null : user, password.isEmpty() ? null : new Secret(password));
    }

    private static String unescape(String text) {
        try {
            return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw new Mistake("has a % in its user name or password that starts no escape; write it as %25");
        }
    }
}
