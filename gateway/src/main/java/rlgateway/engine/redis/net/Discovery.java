package rlgateway.engine.redis.net;

import io.vertx.core.AsyncResult;
import io.vertx.redis.client.Response;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.EngineError;
import rlgateway.rules.settings.Address;

/**
 * Asks a sentinel or a cluster node, about once a second, who owns the slots. Asking only after a failure would miss a
 * planned failover, in which the old primary takes writes for a while. It stays with one informant, so that two which
 * disagree cannot make it swing, until that one fails or its answers do not end the trouble.
 */
final class Discovery {
    private static final long POLL_MILLIS = 1000;

    private final Dialer dialer;
    private final Directory directory;
    private final List<Address> seeds;
    private final List<Integer> slots;
    private final Consumer<List<@Nullable Address>> found;
    private final Consumer<Fault> allFailed;
    private final Backoff backoff = new Backoff();
    private List<Address> informants;
    private List<@Nullable Address> lastOwners = List.of();
    private @Nullable Node informant;
    private int turn;
    private int failuresInARow;
    private boolean troubled;
    private long timer = -1;
    private boolean closed;

    Discovery(
            Dialer dialer,
            Directory directory,
            List<Address> seeds,
            List<Integer> slots,
            Consumer<List<@Nullable Address>> found,
            Consumer<Fault> allFailed) {
        this.dialer = dialer;
        this.directory = directory;
        this.seeds = seeds;
        this.informants = seeds;
        this.slots = slots;
        this.found = found;
        this.allFailed = allFailed;
    }

    void ask() {
        if (informant == null) {
            Address next = informants.get(Math.floorMod(turn, informants.size()));
            informant = new Node(dialer, next, directory.informantRole());
        }
        Address asked = informant.address();
        informant.ask(directory.question()).onComplete(answer -> ended(answer, asked));
    }

    /** A call failed, so the owners may be wrong. */
    void suspect() {
        troubled = true;
    }

    void close() {
        closed = true;
        dialer.context.owner().cancelTimer(timer);
        dismissInformant();
    }

    private void ended(AsyncResult<Response> answer, Address asked) {
        if (closed) {
            return;
        }
        if (answer.failed()) {
            failed(Fault.from(answer.cause()), asked);
            return;
        }
        List<@Nullable Address> owners;
        try {
            owners = directory.owners(answer.result(), asked, slots);
            informants = Stream.concat(seeds.stream(), directory.informants(answer.result(), asked).stream())
                    .distinct()
                    .toList();
        } catch (RuntimeException unusable) {
            failed(new Fault(EngineError.PROTOCOL, Fault.from(unusable).getMessage()), asked);
            return;
        }
        if (troubled && owners.equals(lastOwners) && informants.size() > 1) {
            dismissInformant();
        }
        // While calls fail, a failover is likely under way, and each moment of it counts.
        long pause = troubled ? POLL_MILLIS / 2 : POLL_MILLIS;
        askIn(ThreadLocalRandom.current().nextLong(pause / 2, pause));
        troubled = false;
        failuresInARow = 0;
        backoff.reset();
        lastOwners = owners;
        found.accept(owners);
    }

    private void failed(Fault why, Address asked) {
        dialer.events.warn("redis_discovery_failed", "server", asked, "reason", why.getMessage());
        dismissInformant();
        boolean allTried = ++failuresInARow >= informants.size();
        askIn(allTried ? backoff.nextMillis() : 1);
        if (allTried) {
            failuresInARow = 0;
            allFailed.accept(why);
        }
    }

    private void askIn(long millis) {
        timer = dialer.context.owner().setTimer(millis, id -> ask());
    }

    private void dismissInformant() {
        if (informant != null) {
            informant.close();
            informant = null;
            turn++;
        }
    }
}
