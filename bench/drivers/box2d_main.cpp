// Corpus driver for Box2D 2.4: a pyramid, a hanging chain, falling circles, ray
// casts.
#include "box2d/box2d.h"
#include <cstdio>
#include <cstdlib>

struct Counter : b2ContactListener {
  long begun = 0;
  void BeginContact(b2Contact *) override { ++begun; }
};
struct Closest : b2RayCastCallback {
  float fraction = 1;
  float ReportFixture(b2Fixture *, const b2Vec2 &, const b2Vec2 &,
                      float f) override {
    return fraction = f;
  }
};

int main(int argc, char **argv) {
  int steps = argc > 1 ? atoi(argv[1]) : 500;
  b2World world(b2Vec2(0, -10));
  world.SetAllowSleeping(false);
  Counter counter;
  world.SetContactListener(&counter);
  b2BodyDef def;
  b2Body *ground = world.CreateBody(&def);
  b2Vec2 corner[4] = {{-40, 60}, {-40, 0}, {40, 0}, {40, 60}};
  for (int i = 0; i < 3; ++i) {
    b2EdgeShape edge;
    edge.SetTwoSided(corner[i], corner[i + 1]);
    ground->CreateFixture(&edge, 0);
  }
  def.type = b2_dynamicBody;
  b2PolygonShape box;
  box.SetAsBox(0.5f, 0.5f);
  for (int row = 0; row < 25; ++row)
    for (int col = row; col < 25; ++col) {
      def.position.Set(-14 + col * 1.125f - row * 0.5625f, 0.75f + row * 1.25f);
      world.CreateBody(&def)->CreateFixture(&box, 5);
    }
  b2CircleShape circle;
  circle.m_radius = 0.4f;
  for (int i = 0; i < 200; ++i) {
    def.position.Set(-30 + (i % 20) * 1.0f + (i / 20) * 0.1f,
                     35 + (i / 20) * 1.0f);
    world.CreateBody(&def)->CreateFixture(&circle, 1);
  }
  box.SetAsBox(0.6f, 0.125f);
  b2Body *prev = ground;
  for (int i = 0; i < 20; ++i) {
    def.position.Set(18.5f + i, 25);
    b2Body *link = world.CreateBody(&def);
    link->CreateFixture(&box, 20);
    b2RevoluteJointDef joint;
    joint.Initialize(prev, link, b2Vec2(18.0f + i, 25));
    world.CreateJoint(&joint);
    prev = link;
  }
  double rays = 0, sum = 0;
  for (int s = 0; s < steps; ++s) {
    world.Step(1 / 60.f, 8, 3);
    for (int r = 0; r < 50; ++r) {
      Closest hit;
      world.RayCast(&hit, b2Vec2(0, 55), b2Vec2(-37.5f + r * 1.5f, -1));
      rays += hit.fraction;
    }
  }
  for (b2Body *b = world.GetBodyList(); b; b = b->GetNext())
    sum += b->GetPosition().x + b->GetPosition().y;
  printf("bodies %d contacts %ld rays %.4f sum %.4f\n", world.GetBodyCount(),
         counter.begun, rays, sum);
}
