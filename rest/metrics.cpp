#include <fmt/core.h>
#include <prometheus/counter.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <mutex>
#include <sluice/metrics.hpp>
#include <unordered_map>

namespace sluice::rest {
namespace {

using prometheus::BuildCounter;
using prometheus::BuildHistogram;
using prometheus::Counter;
using prometheus::Family;
using prometheus::Histogram;

double seconds(std::chrono::duration<double> time) { return time.count(); }

Histogram::BucketBoundaries buckets() { return {0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 60}; }

/// Series by a key of their labels, because a family checks and copies the labels on each look-up.
template <class Series>
class Index {
 public:
  template <class Make>
  Series& at(const std::string& key, Make make) {
    const std::lock_guard lock(mutex_);
    const auto found = series_.find(key);
    return (found != series_.end() ? found : series_.emplace(key, make()).first)->second;
  }

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, Series> series_;
};

struct RequestSeries {
  Counter& count;
  Histogram& duration;
};

struct JobSeries {
  Counter& count;
  Histogram& duration;
  Histogram& lateness;
};

prometheus::MetricFamily family_of(const Metrics::Reading& reading) {
  using prometheus::MetricType;
  prometheus::ClientMetric metric;
  metric.counter.value = metric.gauge.value = reading.value;
  const bool is_counter = std::string_view(reading.name).ends_with("_total");
  return {reading.name, reading.help, is_counter ? MetricType::Counter : MetricType::Gauge, {metric}};
}

}  // namespace

struct Metrics::Families {
  Family<Counter>& counter(const char* name, const char* help) {
    return BuildCounter().Name(name).Help(help).Register(registry);
  }
  Family<Histogram>& histogram(const char* name, const char* help) {
    return BuildHistogram().Name(name).Help(help).Register(registry);
  }

  prometheus::Registry registry;
  Family<Counter>& requests = counter("sluice_http_requests_total", "Requests answered");
  Family<Histogram>& request_time =
      histogram("sluice_http_request_duration_seconds", "From a request's head to its reply");
  Family<Counter>& attempts = counter("sluice_job_attempts_total", "Attempts of jobs by this server");
  Family<Histogram>& job_time = histogram("sluice_job_duration_seconds", "How long an attempt took");
  Family<Histogram>& lateness = histogram("sluice_job_lateness_seconds", "From a job's due time to its start");
  Index<RequestSeries> by_request;
  Index<JobSeries> by_job;
};

Metrics::Metrics() : families_(std::make_unique<Families>()) {}

Metrics::~Metrics() = default;

void Metrics::record(const JobReport& job) {
  Families& all = *families_;
  const std::string handler(job.handler);
  const char* outcome = job.failed ? "failed" : "done";
  const JobSeries& series = all.by_job.at(outcome + handler, [&] {
    return JobSeries{all.attempts.Add({{"handler", handler}, {"outcome", outcome}}),
                     all.job_time.Add({{"handler", handler}}, buckets()),
                     all.lateness.Add({{"handler", handler}}, buckets())};
  });
  series.count.Increment();
  series.duration.Observe(seconds(job.took));
  series.lateness.Observe(seconds(job.lateness));
}

void Metrics::record(std::string_view method, std::string_view route, int status, std::chrono::nanoseconds took) {
  Families& all = *families_;
  const RequestSeries& series = all.by_request.at(fmt::format("{} {} {}", method, route, status), [&] {
    prometheus::Labels labels{{"method", std::string(method)}, {"route", std::string(route)}};
    Histogram& duration = all.request_time.Add(labels, buckets());
    labels.emplace("status", std::to_string(status));
    return RequestSeries{all.requests.Add(labels), duration};
  });
  series.count.Increment();
  series.duration.Observe(seconds(took));
}

std::string Metrics::text(std::span<const Reading> readings) const {
  std::vector<prometheus::MetricFamily> families = families_->registry.Collect();
  for (const Reading& reading : readings) families.push_back(family_of(reading));
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace sluice::rest
