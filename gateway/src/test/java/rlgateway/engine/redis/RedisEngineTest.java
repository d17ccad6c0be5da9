package rlgateway.engine.redis;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import rlgateway.engine.Engine;
import rlgateway.engine.ExactEngineContractTest;
import rlgateway.rules.settings.RedisSettings;

class RedisEngineTest extends ExactEngineContractTest {
    private final AtomicLong nanos = new AtomicLong(1_800_000_000_000_000_000L);
    private final TestWorker worker = new TestWorker(TestWorker.onClock(settings(), nanos::get));

    RedisSettings settings() {
        return TestWorker.settings(RedisServer.shared());
    }

    @AfterEach
    void closeWorker() {
        worker.close();
    }

    @Override
    protected Engine engine() {
        return worker.engine;
    }

    @Override
    protected void advance(Duration time) {
        nanos.addAndGet(time.toNanos());
    }

    @Override
    protected void onWorker(Runnable step) {
        worker.run(step);
    }
}
