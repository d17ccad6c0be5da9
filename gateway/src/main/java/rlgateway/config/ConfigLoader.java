package rlgateway.config;

import com.typesafe.config.ConfigValueFactory;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.Events;
import rlgateway.rules.Locations;
import rlgateway.rules.settings.AccessLogSettings;
import rlgateway.rules.settings.Configuration;
import rlgateway.rules.settings.EngineSettings;
import rlgateway.rules.settings.JwtSettings;
import rlgateway.rules.settings.Listener;

/** Builds a configuration, with no use of the network. It reads files, so keep it off the event loops. */
public final class ConfigLoader {
    public record Loaded(Configuration configuration, List<Problem> warnings) {
        public void printWarnings(PrintWriter err) {
            warnings.forEach(warning -> err.println("warning: " + warning));
        }
    }

    private static final Pattern ONLY_FOR_SERVING = Pattern.compile(
            "(.*\\.)?tls\\.(cert|key|ca)|access-log\\.path|admin\\.token|engine\\.(key|password)(-file)?");

    private ConfigLoader() {}

    /** @param environment all that substitutions and the engine's defaults see of the environment */
    public static Loaded load(Path file, Map<String, String> environment) throws InvalidConfiguration {
        Reading reading = new Reading(environment);
        return build(HoconFiles.read(file, reading));
    }

    /**
     * For commands that only try the rules, often away from the gateway's machine: a missing credential, certificate or
     * log folder is a warning. The result is not fit to serve.
     */
    public static Loaded loadRules(Path file, Map<String, String> environment) throws InvalidConfiguration {
        Reading reading = new Reading(environment);
        Section root = HoconFiles.read(file, reading);
        reading.tolerate(ONLY_FOR_SERVING.asMatchPredicate());
        return build(root);
    }

    /**
     * One upstream with one limit for each client address. Errors name the flag.
     *
     * @param listen null for the default
     */
    public static Loaded fromFlags(String to, String rate, @Nullable String listen) throws InvalidConfiguration {
        Map<String, Object> settings = new HashMap<>();
        settings.put("buckets", Map.of("per-ip", Map.of("key", "$remote_addr", "rate", rate)));
        settings.put("locations", List.of(Map.of("path", "/", "upstream", to, "buckets", "per-ip")));
        if (listen != null) {
            settings.put("listen", listen);
        }
        try {
            return build(Section.of(ConfigValueFactory.fromMap(settings)));
        } catch (InvalidConfiguration e) {
            throw new InvalidConfiguration(
                    e.problems().stream().map(ConfigLoader::ofFlag).toList(), List.of(), Set.of());
        }
    }

    private static Problem ofFlag(Problem problem) {
        String flag = problem.setting().equals("listen")
                ? "--listen"
                : problem.setting().startsWith("buckets") ? "--rate" : "--to";
        return new Problem(flag, 0, "", problem.text());
    }

    static Loaded build(Section root) throws InvalidConfiguration {
        Reading reading = root.reading();
        Configuration configuration = read(root);
        reading.refuseUnknownSettings();
        if (reading.failed()) {
            throw reading.failure();
        }
        return new Loaded(configuration, reading.warnings());
    }

    private static Configuration read(Section root) {
        ServerReader server = new ServerReader(root);
        EngineSettings engine = EngineReader.read(root.section("engine"));
        EngineLimits engineLimits = new EngineLimits(engine.store());
        LocationsReader locationsReader = new LocationsReader(root);
        Variables variables = new Variables(root, locationsReader.regexGroups());
        Rules rules = new Rules(root, variables, engineLimits);
        List<Listener> listeners = server.listeners();
        Upstreams upstreams = new Upstreams(root, listeners);
        Locations locations = locationsReader.read(variables, rules, upstreams, engineLimits);
        AccessLogSettings accessLog = AccessLogReader.read(root.section("access-log"), variables);
        JwtSettings jwt = root.optional("jwt", JwtReader::read);
        rules.checkUse();
        upstreams.checkUse();
        variables.checkUse();
        return new Configuration(
                listeners,
                server.workers(),
                root.get("log-level", Values.choice(Events.Level.class), "info"),
                root.get("watch", Values::flag, "false"),
                server.addressing(),
                server.limits(),
                accessLog,
                server.admin(),
                server.resolver(),
                engine,
                jwt,
                locations,
                rules.buckets().all(),
                rules.guards().all(),
                rules.trackers().all(),
                upstreams.inUse(),
                root.reading().files());
    }
}
