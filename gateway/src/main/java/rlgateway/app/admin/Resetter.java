package rlgateway.app.admin;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import rlgateway.engine.Counter;
import rlgateway.rules.Bucket;
import rlgateway.rules.Events;
import rlgateway.rules.IpAddress;
import rlgateway.rules.Key;
import rlgateway.rules.Rate;
import rlgateway.rules.RequestVariable;
import rlgateway.rules.Scope;
import rlgateway.rules.Variable;
import rlgateway.rules.settings.Configuration;

/** Forgets what one key of one bucket has spent. */
final class Resetter {
    private final Administered gateway;
    private final Events events;

    Resetter(Administered gateway, Events events) {
        this.gateway = gateway;
        this.events = events;
    }

    Future<JsonObject> reset(Arguments arguments) {
        Configuration configuration = gateway.configuration();
        Bucket bucket = configuration.buckets().get(arguments.one("bucket", ""));
        if (bucket == null) {
            throw new AdminException(
                    arguments.all("bucket").isEmpty() ? 400 : 404,
                    "bucket must be one of "
                            + new TreeSet<>(configuration.buckets().keySet()) + ".");
        }
        Set<Long> windows = bucket.rate()
                .values()
                .flatMap(Optional::stream)
                .map(Rate::windowMillis)
                .collect(Collectors.toSet());
        if (windows.isEmpty()) {
            throw new AdminException(409, "This bucket has no rate; its slots are freed as their requests end.");
        }
        if (bucket.scope() == Scope.ENGINE
                && configuration.engine().store().type().equals("ratelimitly")) {
            throw new AdminException(
                    409, "Ratelimitly cannot forget a key; only a bucket with scope = local can be reset.");
        }
        Key key = keyOf(bucket, arguments, configuration.addressing().ipv6Prefix());

        // Every worker, since each may remember denials, and the local engine too, which counts under fail = local.
        List<Future<Boolean>> results = new ArrayList<>();
        for (int worker = 0; worker < configuration.workers(); worker++) {
            for (Scope scope : Set.copyOf(List.of(bucket.scope(), Scope.LOCAL))) {
                results.add(forget(worker, scope, new Counter(bucket.name(), key, false, null), windows));
                results.add(forget(worker, scope, new Counter(bucket.name(), key, true, null), windows));
            }
        }
        return Future.all(results).map(all -> {
            boolean confirmed = results.stream().allMatch(Future::result);
            events.info("key_reset", "bucket", bucket.name(), "confirmed", confirmed);
            if (!confirmed) {
                throw new AdminException(
                        503,
                        "This gateway's own count of the key, which fail = local uses, was reset. Redis did not confirm"
                                + " its part, so the shared count may still stand; try again.");
            }
            return JsonObject.of("ok", true, "bucket", bucket.name());
        });
    }

    private Future<Boolean> forget(int worker, Scope scope, Counter counter, Set<Long> windows) {
        Promise<Boolean> done = Promise.promise();
        gateway.onWorker(worker, admission -> admission.engineFor(scope).reset(counter, windows, done::complete));
        return done.future();
    }

    private static Key keyOf(Bucket bucket, Arguments arguments, int ipv6Prefix) {
        List<String> values = new ArrayList<>(arguments.all("key"));
        List<Variable> variables = bucket.key().variables();
        if (!arguments.all("address").isEmpty()) {
            if (!values.isEmpty() || variables.isEmpty() || variables.contains(RequestVariable.REMOTE_ADDR)) {
                throw new AdminException(
                        400, "address is for clients counted by when-missing = address; give only key.");
            }
            return new Key(List.of(clientKey(arguments.one("address", ""), ipv6Prefix)), true);
        }
        if (!variables.isEmpty() && values.size() != variables.size()) {
            throw new AdminException(
                    400, "Give key once for each variable of " + bucket.key().text() + ", in order.");
        }
        for (int at = 0; at < variables.size(); at++) {
            if (variables.get(at) == RequestVariable.REMOTE_ADDR) {
                values.set(at, clientKey(values.get(at), ipv6Prefix));
            }
        }
        return bucket.key().keyOf(values);
    }

    /** Takes an IPv6 client as an address, or as the prefix that the status page shows. */
    private static String clientKey(String text, int ipv6Prefix) {
        IpAddress address = IpAddress.parse(text.replaceFirst("/" + ipv6Prefix + "$", ""));
        if (address == null) {
            throw new AdminException(400, "A client must be given as one IP address.");
        }
        return address.asKey(ipv6Prefix);
    }
}
