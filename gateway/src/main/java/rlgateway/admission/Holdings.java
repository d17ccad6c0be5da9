package rlgateway.admission;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.Claim;
import rlgateway.engine.Standing;
import rlgateway.engine.Verdict;

/** The permits of one request: at most one for each scope. */
final class Holdings {
    private Verdict.@Nullable Allowed first;
    private Verdict.@Nullable Allowed second;

    /** Keeps the verdict's permit, if it has one. */
    void add(Verdict verdict) {
        if (verdict instanceof Verdict.Allowed allowed) {
            if (first == null) {
                first = allowed;
            } else {
                second = allowed;
            }
        }
    }

    List<Standing> standings() {
        if (first == null || second == null) {
            return first == null ? List.of() : first.standings();
        }
        List<Standing> both = new ArrayList<>(first.standings());
        both.addAll(second.standings());
        return both;
    }

    /** Does nothing if the bucket's tokens were never granted, as after a fail-open. */
    void correct(String bucket, LongUnaryOperator used) {
        correct(first, bucket, used);
        correct(second, bucket, used);
    }

    private static void correct(Verdict.@Nullable Allowed allowed, String bucket, LongUnaryOperator used) {
        if (allowed != null) {
            for (Standing standing : allowed.standings()) {
                if (standing.claim() instanceof Claim.Tokens tokens
                        && tokens.rule().equals(bucket)) {
                    allowed.permit().correct(tokens, used.applyAsLong(tokens.cost()));
                }
            }
        }
    }

    void cancel() {
        if (first != null) {
            first.permit().cancel();
        }
        if (second != null) {
            second.permit().cancel();
        }
        first = null;
        second = null;
    }

    void release() {
        if (first != null) {
            first.permit().release();
        }
        if (second != null) {
            second.permit().release();
        }
    }
}
