package rlgateway.rules.settings;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import rlgateway.client.dns.ResolverSettings;
import rlgateway.rules.Bucket;
import rlgateway.rules.ClientAddressing;
import rlgateway.rules.Events;
import rlgateway.rules.Guard;
import rlgateway.rules.Locations;
import rlgateway.rules.Tracker;
import rlgateway.rules.Upstream;

/**
 * A loaded and checked configuration.
 *
 * @param buckets every bucket by name, used or not; likewise {@code guards} and {@code trackers}
 * @param upstreams every upstream that a location can forward to, those given as a URL included
 * @param files every file that was read, for {@code watch}
 */
public record Configuration(
        List<Listener> listeners,
        int workers,
        Events.Level logLevel,
        boolean watch,
        ClientAddressing addressing,
        ServerLimits limits,
        AccessLogSettings accessLog,
        @Nullable AdminSettings admin,
        ResolverSettings resolver,
        EngineSettings engine,
        @Nullable JwtSettings jwt,
        Locations locations,
        Map<String, Bucket> buckets,
        Map<String, Guard> guards,
        Map<String, Tracker> trackers,
        List<Upstream> upstreams,
        Set<Path> files) {}
