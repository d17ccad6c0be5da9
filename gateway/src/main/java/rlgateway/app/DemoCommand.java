package rlgateway.app;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import rlgateway.config.ConfigLoader;
import rlgateway.config.InvalidConfiguration;

@Command(
        name = "demo",
        description = "Run conf/demo.conf before a small built-in backend, and print things to try.",
        footer = {"", "Example:", "  rl-gateway demo --listen 127.0.0.1:9090"})
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class DemoCommand implements Callable<Integer> {
    private static final String TRY_THESE = """

            rl-gateway is running at URL. In another terminal, try these.

            An allowed request, and what is left of its limit:
              curl -i URL/

            A limit of 3 in 10 seconds. The fourth request gets 429:
              for i in 1 2 3 4; do curl -si URL/limited; done

            A latency guard. After three slow answers it sheds load with 429:
              for i in 1 2 3 4 5; do curl -so /dev/null -w '%{http_code}\\n' 'URL/work?ms=400'; done

            RECOVERY; for i in 1 2 3; do curl -so /dev/null -w '%{http_code}\\n' URL/work; done

            Each request is logged below, with its verdict. Ctrl-C stops the demo.
            """;

    @Spec
    private CommandSpec spec;

    @Option(names = "--listen", paramLabel = "ADDR", description = "Where to listen (127.0.0.1:8080).")
    private @Nullable String listen;

    @Option(
            names = "--engine",
            paramLabel = "TYPE",
            description = "local (the default), or ratelimitly against a built-in stand-in that needs no account.")
    private DemoEngine.Type engineType = DemoEngine.Type.LOCAL;

    @Override
    public Integer call() throws InvalidConfiguration, IOException, InterruptedException {
        Path file = Files.createTempFile("rl-gateway-demo", ".conf");
        try (DemoBackend backend = new DemoBackend();
                DemoEngine engine = new DemoEngine(engineType);
                InputStream configuration = requireNonNull(DemoCommand.class.getResourceAsStream("demo.conf"))) {
            Files.write(file, configuration.readAllBytes());
            Map<String, String> variables = new HashMap<>(Map.of("DEMO_BACKEND", backend.url()));
            engine.configure(file, variables);
            if (listen != null) {
                variables.put("DEMO_LISTEN", listen);
            }
            Foreground.run(
                    () -> ConfigLoader.load(file, variables),
                    gateway -> spec.commandLine()
                            .getOut()
                            .println(TRY_THESE
                                    .replace("RECOVERY", engine.recovery())
                                    .replace(
                                            "URL",
                                            "http://" + gateway.addresses().get(0))));
        } finally {
            Files.delete(file);
        }
        return 0;
    }
}
