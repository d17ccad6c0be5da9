package rlgateway.engine.redis;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import rlgateway.client.dns.DnsResolver;
import rlgateway.engine.redis.net.Dialer;
import rlgateway.engine.redis.net.Fault;
import rlgateway.engine.redis.net.Node;
import rlgateway.engine.redis.net.Topology;
import rlgateway.rules.Events;
import rlgateway.rules.settings.Address;
import rlgateway.rules.settings.RedisSettings;

/**
 * Looks at the store's servers one by one, over the same connections that the engine makes. Each method blocks, so it
 * is not for a worker, and throws a {@link Fault}.
 */
public final class Inspector implements AutoCloseable {
    private final RedisSettings settings;
    private final Context context;
    private final Dialer dialer;

    public Inspector(RedisSettings settings, DnsResolver resolver, Context context) {
        this.settings = settings;
        this.context = context;
        this.dialer = new Dialer(context, settings, resolver, Events.NONE);
    }

    public List<Address> primaries() {
        var topology = new Topology(dialer, settings.deployment(), new Layout(settings).lanes());
        return await(() -> {
            topology.start();
            return topology.primaries()
                    .map(nodes -> nodes.stream().map(Node::address).toList())
                    .andThen(found -> topology.close());
        });
    }

    /** Connects and logs in, and gives the nanoseconds that a round trip then takes. */
    public long roundTrip(Address server, Dialer.Role role) {
        return visit(server, role, node -> timePing(node).compose(connected -> timePing(node)));
    }

    /** The fields of the server's INFO. */
    public Map<String, String> info(Address server) {
        return visit(server, Dialer.Role.DATA, node -> node.ask(Request.cmd(Command.INFO)))
                .toString()
                .lines()
                .map(line -> line.split(":", 2))
                .filter(field -> field.length == 2)
                .collect(Collectors.toMap(field -> field[0], field -> field[1], (first, again) -> first));
    }

    @Override
    public void close() {
        dialer.close().await();
    }

    private static Future<Long> timePing(Node node) {
        long start = System.nanoTime();
        return node.ask(Request.cmd(Command.PING)).map(pong -> System.nanoTime() - start);
    }

    private <T> T visit(Address server, Dialer.Role role, Function<Node, Future<T>> questions) {
        return await(() -> {
            var node = new Node(dialer, server, role);
            return questions.apply(node).andThen(answered -> node.close());
        });
    }

    private <T> T await(Supplier<Future<T>> step) {
        Promise<T> result = Promise.promise();
        context.runOnContext(turn -> step.get().onComplete(result));
        return result.future().await();
    }
}
