package rlgateway.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rlgateway.testing.Await;
import rlgateway.testing.RunningGateway;

class DemoEngineTest {
    @Test
    void theDemoGetsItsVerdictsFromTheStandInWithNoAccount(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("demo.conf");
        try (InputStream demo = DemoCommand.class.getResourceAsStream("demo.conf");
                var backend = new DemoBackend();
                var engine = new DemoEngine(DemoEngine.Type.RATELIMITLY)) {
            Files.copy(demo, file);
            var variables = new HashMap<>(Map.of("DEMO_BACKEND", backend.url(), "DEMO_LISTEN", "127.0.0.1:0"));
            engine.configure(file, variables);
            try (var gateway = new RunningGateway(file, variables)) {
                Await.until(
                        "the limit is reached", () -> gateway.get("/limited").status() == 429);
                Await.until("the guard sheds", () -> gateway.get("/work?ms=250").status() == 429);
                Await.until("it is logged", () -> gateway.logLines().toString().contains("denied_by=work-is-fast"));
                assertThat(gateway.logLines())
                        .filteredOn(line -> line.contains("rl_verdict=deny"))
                        .hasSize(2)
                        .allMatch(line -> line.contains("server_id="));
            }
        }
    }
}
