package rlgateway.admission;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import rlgateway.admission.WaitQueues.Ahead;
import rlgateway.admission.WaitQueues.Place;
import rlgateway.engine.Cancellable;
import rlgateway.engine.Claim;
import rlgateway.engine.Scheduler;
import rlgateway.engine.Standing;

/**
 * Holds one denied request, in the queue of the counter that keeps it longest, and has it try again. Only the first of
 * a queue asks the engine; the others sleep until they are first or their time is up.
 */
final class Waiter {
    /** Nothing tells when a slot will be freed, least of all in another process. */
    private static final long SLOT_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private final WaitQueues queues;
    private final Scheduler scheduler;
    private final Claims claims;
    private final Runnable tryAgain;
    private final long arrived;
    private @Nullable Place place;
    private @Nullable Claim awaited;
    private Cancellable timer = Cancellable.DONE;
    private boolean asleep;

    Waiter(Admission admission, Claims claims, Runnable tryAgain) {
        this.queues = admission.shared.queues;
        this.scheduler = admission.scheduler;
        this.claims = claims;
        this.tryAgain = tryAgain;
        arrived = scheduler.nanos();
    }

    /** The first of a queue yields to nobody, or the firsts of two queues could yield to each other for ever. */
    Asker asker() {
        if (queues.size() == 0 || (place != null && queues.isFirst(place))) {
            return Asker.DIRECT;
        }
        return new Yielding(
                claim -> claims.maxWait(claim).isZero() ? Ahead.NOBODY : queues.ahead(claim, place, scheduler.nanos()));
    }

    /** @return false if the denial stands: a rule has no {@code wait}, or too short a one, or the queue is full */
    boolean holds(List<Standing> denials) {
        long now = scheduler.nanos();
        long left = Long.MAX_VALUE;
        Standing longest = null;
        for (Standing denial : denials) {
            long allowed = claims.maxWait(denial.claim()).toNanos() - (now - arrived);
            // The engine rounds up, so the last millisecond is in doubt, and goes to the request.
            if (allowed <= 0 || TimeUnit.MILLISECONDS.toNanos(denial.retryMillis() - 1) >= allowed) {
                return false;
            }
            left = Math.min(left, allowed);
            longest = longest == null || denial.retryMillis() > longest.retryMillis() ? denial : longest;
        }
        if (longest == null) {
            return false;
        }
        Place queued = queueFor(denials, longest.claim(), now);
        if (queued == null) {
            return false;
        }
        long sleep = left;
        if (queues.isFirst(queued)) {
            long retry = TimeUnit.MILLISECONDS.toNanos(longest.retryMillis());
            sleep = Math.min(left, retry == 0 ? SLOT_POLL_NANOS : retry);
            queued.triesAgainAt(now + sleep);
        }
        asleep = true;
        timer = scheduler.after(sleep, this::wake);
        return true;
    }

    /** Keeps its place for as long as that counter denies. Null if there is no room. */
    private @Nullable Place queueFor(List<Standing> denials, Claim longest, long now) {
        for (Standing denial : denials) {
            Claim claim = denial.claim();
            if (awaited != null
                    && claim.getClass() == awaited.getClass()
                    && claim.rule().equals(awaited.rule())) {
                return place;
            }
        }
        leave();
        Place wanted = new Place(longest, now, () -> scheduler.execute(this::wake));
        if (queues.join(wanted)) {
            place = wanted;
            awaited = longest;
        }
        return place;
    }

    private void wake() {
        if (asleep) {
            asleep = false;
            timer.cancel();
            tryAgain.run();
        }
    }

    void leave() {
        asleep = false;
        timer.cancel();
        Place left = place;
        place = null;
        awaited = null;
        if (left != null) {
            queues.leave(left);
        }
    }
}
