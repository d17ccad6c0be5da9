package rlgateway.app.offline;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.Hosts;
import rlgateway.rules.Location;
import rlgateway.rules.Refusal;
import rlgateway.rules.Request;
import rlgateway.rules.RequestVariable;
import rlgateway.rules.Target;
import rlgateway.rules.settings.Configuration;
import rlgateway.rules.settings.JwtSettings;
import rlgateway.rules.token.KeySet;
import rlgateway.rules.token.Token;

/** The steps before admission, in the order that the proxy takes them. */
public final class Screening {
    private final Configuration configuration;
    private final @Nullable KeySet keys;

    public Screening(Configuration configuration) {
        this.configuration = configuration;
        JwtSettings jwt = configuration.jwt();
        keys = jwt == null || jwt.jwks() == null
                ? null
                : KeySet.ofFile(jwt.jwks().reveal());
    }

    /** Only a token whose keys are in a file can be verified here, and its expiry is judged by the real time. */
    public Request identify(Visit visit) throws Refusal {
        Target target = Target.of(visit.method(), visit.target());
        Request request = new Request(
                visit.method(),
                visit.scheme(),
                Hosts.nameOf(requireNonNullElse(target.authority(), visit.authority())),
                target,
                visit.headers(),
                visit.peer(),
                configuration.addressing());
        Map<String, String> claims = visit.claims();
        if (claims == null && keys != null) {
            String token = RequestVariable.BEARER_TOKEN.value(request);
            claims = token.isEmpty()
                    ? null
                    : Token.verify(token, requireNonNull(configuration.jwt()), keys, System.currentTimeMillis());
        }
        if (claims != null) {
            request.verified(claims);
        }
        return request;
    }

    /** The location whose access and rules apply; null if the gateway answers 204 itself, as to a preflight. */
    public @Nullable Location match(Request request) throws Refusal {
        if (request.target().isWholeServer()) {
            return null;
        }
        Location location = configuration.locations().match(request);
        return location.isPreflight(request) ? null : location;
    }
}
