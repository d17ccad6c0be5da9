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
import rlgateway.rules.settings.Address;

@Command(
        name = "demo",
        description = "Run conf/demo.conf before a small built-in backend, and print things to try.",
        footer = {"", "Examples:", "  rl-gateway demo --listen 127.0.0.1:9090", "  rl-gateway demo --traffic"})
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

            The live status page: PAGE
            Each request is logged below, with its verdict. Ctrl-C stops the demo.
            """;

    private static final String WATCH_THIS = """

            rl-gateway is running at URL, and made-up clients are calling it.

            Watch them: PAGE
            Every minute one client floods the gateway, and later the backend turns slow.
            The access log is off. Ctrl-C stops the demo.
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

    @Option(
            names = "--admin",
            paramLabel = "ADDR",
            description = "Where the status page is (127.0.0.1:9901; with --listen, a free port).")
    private @Nullable String admin;

    @Option(names = "--traffic", description = "Send made-up traffic, to watch on the status page.")
    private boolean traffic;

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
                variables.put("DEMO_ADMIN", "127.0.0.1:0");
            }
            if (admin != null) {
                variables.put("DEMO_ADMIN", admin);
            }
            if (traffic) {
                variables.put("DEMO_LOG", "off");
            }
            Foreground.run(() -> ConfigLoader.load(file, variables), gateway -> {
                Address address = gateway.addresses().get(0);
                spec.commandLine()
                        .getOut()
                        .println((traffic ? WATCH_THIS : TRY_THESE)
                                .replace("RECOVERY", engine.recovery())
                                .replace("PAGE", "http://" + gateway.adminAddress() + "/")
                                .replace("URL", "http://" + address));
                if (traffic) {
                    backend.sendTraffic(address);
                }
            });
        } finally {
            Files.delete(file);
        }
        return 0;
    }
}
