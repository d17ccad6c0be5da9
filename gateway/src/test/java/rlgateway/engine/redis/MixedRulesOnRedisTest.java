package rlgateway.engine.redis;

import org.junit.jupiter.api.AfterEach;
import rlgateway.admission.MixedRulesContractTest;
import rlgateway.engine.Engine;

class MixedRulesOnRedisTest extends MixedRulesContractTest {
    private final TestWorker worker = TestWorker.of(TestWorker.settings(RedisServer.shared()));

    @AfterEach
    void closeWorker() {
        worker.close();
    }

    @Override
    protected Engine remote() {
        return worker.engine;
    }

    @Override
    protected void onWorker(Runnable step) {
        worker.run(step);
    }
}
