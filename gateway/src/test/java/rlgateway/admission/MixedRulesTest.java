package rlgateway.admission;

import org.junit.jupiter.api.Nested;
import rlgateway.engine.Engine;

class MixedRulesTest {
    @Nested
    class OnTheLocalEngine extends MixedRulesContractTest {
        @Override
        protected Engine remote() {
            return null;
        }

        @Override
        protected int mixes() {
            return 200;
        }
    }

    @Nested
    class OnAnEngineThatAnswersLater extends OnTheLocalEngine {
        private final OnVirtualTime process = new OnVirtualTime();

        @Override
        protected Engine remote() {
            return process.remote;
        }

        @Override
        protected void flush() {
            process.time.runUntilIdle();
        }
    }
}
