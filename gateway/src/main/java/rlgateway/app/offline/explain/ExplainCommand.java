package rlgateway.app.offline.explain;

import io.vertx.core.json.JsonObject;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import rlgateway.app.offline.RulesFile;
import rlgateway.app.offline.Visit;
import rlgateway.config.InvalidConfiguration;

@Command(
        name = "explain",
        description = "Show which location takes a request, why earlier ones do not, and each rule that applies.",
        footer = {
            "",
            "Examples:",
            "  rl-gateway explain conf/login.conf POST /api/login --from 203.0.113.9",
            "  rl-gateway explain conf/saas-api.conf GET https://api.example.test/v1 -H 'X-Api-Key: abc'"
        })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class ExplainCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @CommandLine.Mixin
    private RulesFile rules;

    @Parameters(index = "1", paramLabel = "METHOD", description = "Such as GET.")
    private String method;

    @Parameters(index = "2", paramLabel = "URL", description = "A URL, or a path on the host localhost.")
    private String url;

    @Option(
            names = {"-H", "--header"},
            paramLabel = "'Name: value'",
            description = "A request header.")
    private List<String> headers = List.of();

    @Option(
            names = "--from",
            paramLabel = "IP",
            defaultValue = Visit.DEFAULT_PEER,
            description = "The address that connects. Default: ${DEFAULT-VALUE}.")
    private String from;

    @Option(names = "--claim", paramLabel = "NAME=VALUE", description = "A claim of a token that counts as verified.")
    private Map<String, String> claims = Map.of();

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Override
    public Integer call() throws InvalidConfiguration {
        Visit visit;
        try {
            visit = Visit.typed(method, url, headers, from, claims);
        } catch (IllegalArgumentException e) {
            throw new ParameterException(spec.commandLine(), e.getMessage());
        }
        JsonObject explanation = new Explanation(rules.load()).of(visit);
        PrintWriter out = spec.commandLine().getOut();
        if (json) {
            out.println(explanation.encodePrettily());
        } else {
            ExplanationText.print(explanation, out);
        }
        out.flush();
        return 0;
    }
}
