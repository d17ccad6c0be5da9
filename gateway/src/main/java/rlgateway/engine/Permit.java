package rlgateway.engine;

/** What an allowed request holds. Of {@link #cancel} and {@link #release}, only the first call counts. */
public interface Permit {
    /** For engines and verdicts with nothing to give back. */
    Permit NONE = new Permit() {
        @Override
        public void cancel() {}

        @Override
        public void correct(Claim.Tokens claim, long used) {}

        @Override
        public void release() {}
    };

    /** Undoes the verdict: its tokens, slots and guard probes all go back. */
    void cancel();

    /**
     * Replaces a claim's reserved cost with what was used: less is refunded, more becomes debt. At most once for each
     * claim, before {@link #release}.
     */
    void correct(Claim.Tokens claim, long used);

    /** Frees the slots. The tokens stay spent. */
    void release();
}
