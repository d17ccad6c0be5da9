package rlgateway.engine.redis.net;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.EngineError;
import rlgateway.rules.settings.Address;
import rlgateway.rules.settings.RedisSettings;

/**
 * Knows the server for each lane. A lane is a set of keys that one command may name together: on a cluster the keys of
 * one hash slot, and otherwise all keys.
 */
public final class Topology {
    private final Dialer dialer;
    private final List<Address> seeds;
    private final @Nullable Discovery discovery;
    private final @Nullable Node[] owners;
    private final Map<Address, Node> nodes = new LinkedHashMap<>();
    /** Nodes that own no lane, and the number of lookups since each was last used. */
    private final Map<Address, Integer> unused = new HashMap<>();

    private final List<Runnable> awaitingFirstLookup = new ArrayList<>();
    private final Promise<Void> firstLookup = Promise.promise();
    private Fault noOwner = new Fault(EngineError.IO, "no primary is known");

    /** @param slots the hash slot of each lane */
    public Topology(Dialer dialer, RedisSettings.Deployment deployment, List<Integer> slots) {
        this.dialer = dialer;
        this.owners = new Node[slots.size()];
        this.seeds = deployment.seeds();
        Directory directory = deployment instanceof RedisSettings.Sentinel sentinel
                ? new Directory.Sentinels(sentinel.primary())
                : new Directory.ClusterSlots();
        this.discovery = deployment instanceof RedisSettings.Single
                ? null
                : new Discovery(dialer, directory, seeds, slots, this::found, this::notFound);
    }

    /** Only the constructor may run off the worker's thread. */
    public void start() {
        if (discovery == null) {
            found(Collections.nCopies(owners.length, seeds.get(0)));
        } else {
            discovery.ask();
        }
    }

    public void send(int lane, Exchange exchange) {
        Node owner = owners[lane];
        if (owner != null) {
            owner.send(exchange);
        } else if (!firstLookup.future().isComplete() && awaitingFirstLookup.size() < Connection.MAX_UNANSWERED) {
            awaitingFirstLookup.add(() -> send(lane, exchange));
        } else {
            exchange.failed(noOwner);
        }
    }

    /**
     * The node that a {@code MOVED} or {@code ASK} error points to. After {@code MOVED} it owns the lane.
     *
     * @return null if the error names no usable node, or this is not a cluster
     */
    public @Nullable Node follow(int lane, Fault redirect) {
        Node from = owners[lane];
        String target = redirect.getMessage().substring(redirect.getMessage().lastIndexOf(' ') + 1);
        if (from == null || owners.length == 1 || !target.matches(".*:[0-9]{1,5}")) {
            return null;
        }
        int colon = target.lastIndexOf(':');
        int port = Integer.parseInt(target.substring(colon + 1));
        Node node = node(Directory.announced(target.substring(0, colon), port, from.address()));
        if (redirect.is("MOVED")) {
            owners[lane] = node;
        }
        return node;
    }

    /** A call on this lane failed. */
    public void failed(int lane, Fault why) {
        Node owner = owners[lane];
        if (owner != null && why.is("READONLY")) {
            owner.reconnect(why);
        }
        if (discovery != null) {
            discovery.suspect();
        }
    }

    /** The owners of the lanes, once the first lookup has ended. It fails if a lane has none. */
    public Future<List<Node>> primaries() {
        return firstLookup.future().map(known -> {
            if (Arrays.asList(owners).contains(null)) {
                throw noOwner;
            }
            return Arrays.stream(owners).distinct().toList();
        });
    }

    public void close() {
        if (discovery != null) {
            discovery.close();
        }
        Arrays.fill(owners, null);
        notFound(new Fault(EngineError.IO, "the engine is closed"));
        List.copyOf(nodes.values()).forEach(Node::close);
    }

    private void found(List<@Nullable Address> addresses) {
        List<@Nullable Node> before = Arrays.asList(owners.clone());
        for (int lane = 0; lane < owners.length; lane++) {
            Address address = addresses.get(lane);
            owners[lane] = address == null ? null : node(address);
        }
        if (discovery != null && !before.equals(Arrays.asList(owners))) {
            dialer.events.info(
                    "redis_primaries", "servers", addresses.stream().distinct().toList());
        }
        noOwner = new Fault(EngineError.IO, "no node of the cluster serves the slot");
        closeUnused(addresses);
        firstLookup.tryComplete();
        sendAwaiting();
    }

    /** Owners that are known stay in use: they serve without their sentinels. */
    private void notFound(Fault why) {
        noOwner = why;
        firstLookup.tryFail(why);
        sendAwaiting();
    }

    private void sendAwaiting() {
        List<Runnable> taken = List.copyOf(awaitingFirstLookup);
        awaitingFirstLookup.clear();
        taken.forEach(Runnable::run);
    }

    private Node node(Address address) {
        unused.remove(address);
        return nodes.computeIfAbsent(address, fresh -> new Node(dialer, fresh, Dialer.Role.DATA));
    }

    /** A node is kept through one more lookup, so that calls under way on it can end. */
    private void closeUnused(List<@Nullable Address> inUse) {
        for (Node node : List.copyOf(nodes.values())) {
            if (!inUse.contains(node.address()) && unused.merge(node.address(), 1, Integer::sum) > 1) {
                unused.remove(node.address());
                nodes.remove(node.address());
                node.close();
            }
        }
    }
}
