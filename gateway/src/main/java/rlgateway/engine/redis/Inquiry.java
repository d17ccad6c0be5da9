package rlgateway.engine.redis;

import static java.util.Objects.requireNonNull;

import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.Claim;
import rlgateway.engine.Permit;
import rlgateway.engine.Standing;
import rlgateway.engine.Verdict;
import rlgateway.engine.redis.net.Fault;

/**
 * One request's claims, from asking to the permit's end. The claims of one lane are taken together or not at all. On a
 * cluster a request may span lanes: then all are asked at once, and what one took is given back if another denies.
 */
final class Inquiry implements Permit {
    private final List<Claim> claims;
    /** For each claim, either how it stands as known from memory, or its hold. */
    private final @Nullable Standing[] standings;

    private final @Nullable Hold[] holds;
    private final List<Part> parts = new ArrayList<>(1);
    private @Nullable Consumer<Verdict> answer;
    private @Nullable Fault fault;
    private boolean denied;
    private int unanswered;
    private boolean ended;

    Inquiry(List<Claim> claims, Consumer<Verdict> answer) {
        this.claims = claims;
        this.answer = answer;
        this.standings = new Standing[claims.size()];
        this.holds = new Hold[claims.size()];
    }

    /** The other claims are still asked, to learn how they stand, but take nothing. */
    void knownDenied(int index, Standing standing) {
        standings[index] = standing;
        denied = true;
    }

    void add(int index, Hold hold) {
        holds[index] = hold;
        for (Part part : parts) {
            if (part.lane == hold.lane()) {
                part.members.add(hold);
                return;
            }
        }
        parts.add(new Part(hold));
    }

    void ask(Outbox outbox) {
        unanswered = parts.size();
        if (parts.isEmpty()) {
            conclude();
        }
        for (Part part : parts) {
            part.mayTake = !denied;
            outbox.add(part.lane, part);
        }
    }

    void abandon() {
        answer = null;
    }

    @Override
    public void cancel() {
        if (!ended) {
            for (Part part : parts) {
                if (part.taken) {
                    part.members.forEach(Hold::undo);
                }
            }
            release();
        }
    }

    @Override
    public void correct(Claim.Tokens claim, long used) {
        if (!ended) {
            ((TokenHold) requireNonNull(holds[claims.indexOf(claim)])).correct(used);
        }
    }

    @Override
    public void release() {
        if (!ended) {
            ended = true;
            for (Part part : parts) {
                if (part.taken || part.perhapsTaken) {
                    part.members.forEach(Hold::release);
                }
            }
        }
    }

    /**
     * A denial holds even if another lane gave no answer. Without a verdict the tokens that were taken stay spent, so
     * that the lanes that do answer keep their limits under {@code fail = open}.
     */
    private void conclude() {
        Verdict verdict;
        if (denied) {
            cancel();
            verdict = new Verdict.Denied(standings(false), null);
        } else if (fault != null) {
            release();
            verdict = new Verdict.Undecided(fault.kind());
        } else {
            verdict = new Verdict.Allowed(this, standings(true), null);
        }
        if (answer == null) {
            release();
        } else {
            answer.accept(verdict);
        }
    }

    private List<Standing> standings(boolean allowed) {
        for (int at = 0; at < holds.length; at++) {
            Hold hold = holds[at];
            if (hold != null) {
                standings[at] = hold.standing(allowed);
            }
        }
        return Arrays.asList(standings);
    }

    private final class Part implements Operation {
        private final int lane;
        private final List<Hold> members = new ArrayList<>(2);
        private boolean mayTake;
        private boolean taken;
        private boolean perhapsTaken;

        Part(Hold first) {
            lane = first.lane();
            members.add(first);
        }

        @Override
        public void write(Call call) {
            if (!mayTake) {
                call.lookOnly();
            }
            for (int at = 0; at < members.size(); at++) {
                members.get(at).write(call, at + 1 < members.size() ? 1 : 0);
            }
        }

        @Override
        public void answered(long now, DoubleBuffer reply) {
            taken = mayTake;
            for (Hold hold : members) {
                hold.read(now, reply);
                taken &= !hold.denied();
            }
            if (taken) {
                members.forEach(Hold::taken);
            } else {
                denied = true;
            }
            partEnded();
        }

        @Override
        public void failed(Fault why) {
            fault = why;
            perhapsTaken = mayTake;
            partEnded();
        }

        private void partEnded() {
            if (--unanswered == 0) {
                conclude();
            }
        }
    }
}
