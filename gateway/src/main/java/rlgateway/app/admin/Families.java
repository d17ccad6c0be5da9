package rlgateway.app.admin;

import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Exemplars;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import rlgateway.observe.Histogram;

/** Gathers the metric families of one scrape. Names are given without the common prefix, and without {@code _total}. */
final class Families {
    private static final String PREFIX = "rl_gateway_";

    /** Takes the series of one family. Labels are names and values in turn. */
    interface Series<T> {
        void add(T value, String... labels);

        default void addAll(String label, Map<String, ? extends T> values) {
            values.forEach((name, value) -> add(value, label, name));
        }
    }

    private final List<Supplier<MetricSnapshot>> families = new ArrayList<>();

    Series<Number> counter(String name, String help) {
        CounterSnapshot.Builder family =
                CounterSnapshot.builder().name(PREFIX + name).help(help);
        families.add(family::build);
        return (value, labels) ->
                family.dataPoint(new CounterDataPointSnapshot(value.doubleValue(), Labels.of(labels), null, 0));
    }

    Series<Number> gauge(String name, String help) {
        GaugeSnapshot.Builder family =
                GaugeSnapshot.builder().name(PREFIX + name).help(help);
        families.add(family::build);
        return (value, labels) ->
                family.dataPoint(new GaugeDataPointSnapshot(value.doubleValue(), Labels.of(labels), null));
    }

    Series<Boolean> flag(String name, String help) {
        Series<Number> gauge = gauge(name, help);
        return (value, labels) -> gauge.add(value ? 1 : 0, labels);
    }

    Series<Histogram> histogram(String name, String help) {
        HistogramSnapshot.Builder family =
                HistogramSnapshot.builder().name(PREFIX + name).help(help);
        families.add(family::build);
        return (value, labels) -> family.dataPoint(new HistogramDataPointSnapshot(
                ClassicHistogramBuckets.of(Histogram.upperBoundsSeconds(), value.counts()),
                value.sumSeconds(),
                Labels.of(labels),
                Exemplars.EMPTY,
                0));
    }

    MetricSnapshots snapshots() {
        return new MetricSnapshots(families.stream().map(Supplier::get).toList());
    }
}
