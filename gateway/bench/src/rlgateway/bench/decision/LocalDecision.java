package rlgateway.bench.decision;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;
import rlgateway.engine.Claim;
import rlgateway.engine.Clock;
import rlgateway.engine.Counter;
import rlgateway.engine.local.LocalEngine;
import rlgateway.rules.Events;
import rlgateway.rules.Key;
import rlgateway.rules.Rate;

/** One decision for a random client address, on the real clock: building the claim, hashing, locking and counting. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(value = 1, jvmArgs = "-Xmx1g")
public class LocalDecision {
    private static final Rate ROOMY = new Rate(1_000_000_000, 60_000);
    private static final Rate USED_UP = new Rate(1, 3_600_000);

    @Param({"1000", "1000000"})
    public int keys;

    private final LocalEngine engine = new LocalEngine(Clock.SYSTEM, Events.NONE);
    private String[] addresses;

    @Setup
    public void makeAddresses() {
        engine.maxKeys(Optional.of(2 * keys));
        addresses = new String[keys];
        for (int key = 0; key < keys; key++) {
            addresses[key] = "10." + (100 + (key >> 16)) + "." + (key >> 8 & 255) + "." + (key & 255);
        }
    }

    @Benchmark
    public void allow(Blackhole sink) {
        engine.decide(List.of(claim("per-ip", ROOMY)), "", sink::consume);
    }

    @Benchmark
    public void deny(Blackhole sink) {
        engine.decide(List.of(claim("per-ip", USED_UP)), "", sink::consume);
    }

    @Benchmark
    public void allowTwoBuckets(Blackhole sink) {
        engine.decide(List.of(claim("per-ip", ROOMY), claim("plan", ROOMY)), "", sink::consume);
    }

    private Claim claim(String bucket, Rate rate) {
        String address = addresses[ThreadLocalRandom.current().nextInt(keys)];
        return new Claim.Tokens(new Counter(bucket, new Key(List.of(address), false), false, null), rate, 1);
    }
}
