package rlgateway.client;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import rlgateway.client.Result.Reading;
import rlgateway.client.Result.Usage;
import rlgateway.client.key.ApiKey;
import rlgateway.client.key.Dialect;
import rlgateway.client.wire.Layout;
import rlgateway.client.wire.Pdu;
import rlgateway.client.wire.Pdu.GuardBlock;
import rlgateway.client.wire.Pdu.ReportBlock;
import rlgateway.client.wire.Pdu.ResourceBlock;

/** Turns requests and samples into one key's PDUs, and a response into a verdict. */
final class Messages {
    private final Dialect dialect;
    private final KeyLimits limits;
    private final int reportsPerDatagram;

    Messages(ApiKey key) {
        dialect = key.dialect();
        limits = new KeyLimits(key);
        reportsPerDatagram = new Layout(key).reportsPerDatagram();
    }

    /** Why the key cannot carry this request, if it cannot. */
    Optional<String> problem(Request request) {
        Optional<String> problem = limits.checkFits(
                request.resources().size(),
                request.guards().size(),
                request.label().getBytes(StandardCharsets.UTF_8).length);
        for (int i = 0; problem.isEmpty() && i < request.resources().size(); i++) {
            problem = limits.checkWindow(request.resources().get(i).bucket().windowMillis());
        }
        for (int i = 0; problem.isEmpty() && i < request.guards().size(); i++) {
            problem = limits.checkBufferSize(request.guards().get(i).tracker().bufferSize());
        }
        return problem;
    }

    Pdu.RateRequest request(Request request, long horizonMillis) {
        var guards = new ArrayList<GuardBlock>(request.guards().size());
        for (Guard guard : request.guards()) {
            guards.add(new GuardBlock(
                    guard.tracker().block(dialect), guard.threshold().toMillis(), 0));
        }
        var resources = new ArrayList<ResourceBlock>(request.resources().size());
        for (Resource resource : request.resources()) {
            Bucket bucket = resource.bucket();
            resources.add(
                    new ResourceBlock(bucket.id(dialect), bucket.windowMillis(), bucket.limit(), resource.tokens()));
        }
        return new Pdu.RateRequest(horizonMillis, guards, resources, request.label());
    }

    /** As few PDUs as hold the samples. No tracker appears twice in one, since what a server does then is unknown. */
    List<Pdu.LatencyReport> reports(List<Sample> samples, Consumer<String> leftOut) {
        var pdus = new ArrayList<Pdu.LatencyReport>(1);
        var blocks = new ArrayList<ReportBlock>();
        for (Sample sample : samples) {
            Optional<String> problem = limits.checkBufferSize(sample.tracker().bufferSize());
            if (problem.isPresent()) {
                leftOut.accept(problem.get());
                continue;
            }
            var block = new ReportBlock(sample.tracker().block(dialect), sample.millis());
            if (blocks.size() == reportsPerDatagram || hasTracker(blocks, block)) {
                pdus.add(new Pdu.LatencyReport(blocks));
                blocks = new ArrayList<>();
            }
            blocks.add(block);
        }
        if (!blocks.isEmpty()) {
            pdus.add(new Pdu.LatencyReport(blocks));
        }
        return pdus;
    }

    private static boolean hasTracker(List<ReportBlock> blocks, ReportBlock block) {
        for (ReportBlock other : blocks) {
            if (other.tracker().id().equals(block.tracker().id())) {
                return true;
            }
        }
        return false;
    }

    /** The verdict in a response with the request's counts, or null if its entries are not the ones asked about. */
    static Result.@Nullable Decided verdict(Pdu.RateRequest asked, Pdu.RateResponse answered, long serverId) {
        List<Usage> usages = match(
                asked.resources(),
                answered.resources(),
                (a, b) -> a.id().equals(b.id()),
                block -> new Usage(block.rate(), block.tokens()));
        List<Reading> readings = match(
                asked.guards(),
                answered.guards(),
                (a, b) -> a.tracker().id().equals(b.tracker().id()) && a.thresholdMillis() == b.thresholdMillis(),
                block -> new Reading(block.latencyMillis(), block.thresholdMillis()));
        if (usages == null || readings == null) {
            return null;
        }
        boolean granted = true;
        for (Usage usage : usages) {
            granted &= usage.deficit() == 0;
        }
        for (Reading reading : readings) {
            granted &= reading.passed();
        }
        return granted ? new Result.Granted(serverId, usages, readings) : new Result.Denied(serverId, usages, readings);
    }

    /** Pairs entries one to one, because a server need not keep their order. A datagram holds fewer than 64. */
    private static <B, R> @Nullable List<R> match(
            List<B> asked, List<B> answered, BiPredicate<B, B> same, Function<B, R> result) {
        if (asked.isEmpty()) {
            return List.of();
        }
        var results = new ArrayList<R>(asked.size());
        long taken = 0;
        for (B question : asked) {
            int i = Long.numberOfTrailingZeros(~taken);
            while (i < answered.size() && ((taken >>> i & 1) != 0 || !same.test(question, answered.get(i)))) {
                i++;
            }
            if (i == answered.size()) {
                return null;
            }
            taken |= 1L << i;
            results.add(result.apply(answered.get(i)));
        }
        return results;
    }
}
