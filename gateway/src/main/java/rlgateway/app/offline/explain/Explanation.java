package rlgateway.app.offline.explain;

import static java.util.Objects.requireNonNullElse;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import rlgateway.admission.Claims;
import rlgateway.app.offline.Screening;
import rlgateway.app.offline.Visit;
import rlgateway.rules.Action;
import rlgateway.rules.ClientAddressing;
import rlgateway.rules.Location;
import rlgateway.rules.PathRule;
import rlgateway.rules.Refusal;
import rlgateway.rules.Request;
import rlgateway.rules.RequestVariable;
import rlgateway.rules.Selector;
import rlgateway.rules.Target;
import rlgateway.rules.settings.Configuration;
import rlgateway.rules.settings.JwtSettings;
import rlgateway.rules.token.Token;

/** Follows one request up to admission, and notes each step. */
final class Explanation {
    private final Configuration configuration;
    private final JsonObject json = new JsonObject();
    private final JsonArray notes = new JsonArray();

    Explanation(Configuration configuration) {
        this.configuration = configuration;
    }

    JsonObject of(Visit visit) {
        for (String absent : List.of("request", "location", "refused", "action", "fail")) {
            json.putNull(absent);
        }
        for (String list : List.of("passed_over", "buckets", "guards", "reports")) {
            json.put(list, new JsonArray());
        }
        try {
            follow(visit);
        } catch (Refusal refusal) {
            json.put("refused", JsonObject.of("status", refusal.status(), "reason", refusal.reason()));
        }
        return json.put("engine", configuration.engine().store().type()).put("notes", notes);
    }

    private void follow(Visit visit) throws Refusal {
        Screening screening = new Screening(configuration);
        Request request = screening.identify(visit);
        json.put("request", describe(request));
        noteIdentity(visit, request);
        Location location;
        try {
            location = screening.match(request);
        } finally {
            // A second reading, since asking a location leaves its mark on the request.
            describeMatch(request.location(), screening.identify(visit));
        }
        if (location == null) {
            json.put("action", "answer 204, with no limit applied");
            return;
        }
        json.put("action", action(location, request));
        try {
            location.checkAccess(request);
            Claims.enforced(request);
            request.refuseIfAmbiguous();
        } finally {
            new RuleFacts(configuration, request).addTo(json);
        }
    }

    private static JsonObject describe(Request request) {
        return JsonObject.of(
                "method", request.method(),
                "host", request.host(),
                "path", request.target().path(),
                "client", request.client().toString());
    }

    private void noteIdentity(Visit visit, Request request) {
        ClientAddressing addressing = configuration.addressing();
        if (!addressing.trustedProxies().contains(visit.peer())
                && visit.headers().stream().anyMatch(line -> line.getKey().equalsIgnoreCase(addressing.header()))) {
            notes.add(addressing.header() + " is ignored, because " + visit.peer() + " is not in trusted-proxies.");
        }
        JwtSettings jwt = configuration.jwt();
        String bearer = RequestVariable.BEARER_TOKEN.value(request);
        if (jwt == null || bearer.isEmpty() || request.claims() != null) {
            return;
        }
        Token token = Token.parse(bearer);
        String fault = token == null ? "not a signed JWT" : token.fault(jwt, System.currentTimeMillis());
        notes.add(
                fault == null && jwt.jwks() == null
                        ? "The token cannot be verified without fetching jwks-url; give its claims with --claim."
                        : "The token is invalid: " + requireNonNullElse(fault, "no key verifies its signature") + ".");
    }

    private void describeMatch(@Nullable Location taker, Request request) {
        if (taker != null) {
            json.put("location", name(taker));
        }
        for (Location location : configuration.locations().inOrder()) {
            Location.Mismatch mismatch = location.mismatch(request);
            if (mismatch == null) {
                return;
            }
            json.getJsonArray("passed_over")
                    .add(name(location)
                            .put("mismatch", RuleFacts.word(mismatch))
                            .put("reason", reason(mismatch, location.selector(), request)));
        }
    }

    private static JsonObject name(Location location) {
        return JsonObject.of("name", location.name(), "origin", location.origin());
    }

    private static String reason(Location.Mismatch mismatch, Selector selector, Request request) {
        PathRule path = selector.path();
        return switch (mismatch) {
            case HOST -> "the host is not " + String.join(" or ", selector.hosts());
            case METHOD -> "the method is not " + String.join(" or ", new TreeSet<>(selector.methods()));
            case PATH ->
                (path instanceof PathRule.Regex
                                ? "the path does not match "
                                : path instanceof PathRule.Exact ? "the path is not " : "the path is not under ")
                        + path.text();
            case SPELLING -> "it restricts nothing, so it takes " + path.text() + " only in that very spelling";
            case WHEN ->
                selector.when().stream()
                        .filter(condition -> !condition.holds(request))
                        .map(condition -> condition.text().text() + " is none of the values in when")
                        .collect(Collectors.joining("; "));
        };
    }

    private static String action(Location location, Request request) {
        if (location.action() instanceof Action.Forward forward) {
            Target target = request.target();
            String sent = forward.stripPrefix() && location.selector().path() instanceof PathRule.Prefix prefix
                    ? target.forwardedWithout(prefix)
                    : target.forwarded();
            return "forward " + sent + " to " + forward.upstream().name();
        }
        return "respond " + ((Action.Respond) location.action()).reply().status();
    }
}
