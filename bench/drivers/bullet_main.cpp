// Corpus driver for Bullet 3.24, in the manner of upstream's HelloWorld (which
// Debian's source package leaves out): mixed shapes fall on a floor; ray tests.
#include "btBulletDynamicsCommon.h"
#include <cstdio>
#include <cstdlib>

static btRigidBody *add(btDynamicsWorld &world, btCollisionShape *shape,
                        btScalar mass, const btVector3 &at) {
  btVector3 inertia(0, 0, 0);
  if (mass != 0)
    shape->calculateLocalInertia(mass, inertia);
  auto *motion =
      new btDefaultMotionState(btTransform(btQuaternion::getIdentity(), at));
  auto *body = new btRigidBody(
      btRigidBody::btRigidBodyConstructionInfo(mass, motion, shape, inertia));
  if (mass != 0)
    body->setActivationState(DISABLE_DEACTIVATION);
  world.addRigidBody(body);
  return body;
}

int main(int argc, char **argv) {
  int steps = argc > 1 ? atoi(argv[1]) : 300;
  btDefaultCollisionConfiguration config;
  btCollisionDispatcher dispatcher(&config);
  btDbvtBroadphase broadphase;
  btSequentialImpulseConstraintSolver solver;
  btDiscreteDynamicsWorld world(&dispatcher, &broadphase, &solver, &config);
  world.setGravity(btVector3(0, -10, 0));
  add(world, new btBoxShape(btVector3(200, 1, 200)), 0, btVector3(0, -1, 0));
  btCollisionShape *shapes[] = {new btBoxShape(btVector3(.5f, .5f, .5f)),
                                new btSphereShape(.5f),
                                new btCapsuleShape(.3f, .5f),
                                new btCylinderShape(btVector3(.5f, .4f, .5f))};
  for (int i = 0; i < 512; ++i) {
    int x = i % 8, z = i / 8 % 8, y = i / 64;
    add(world, shapes[(x + y + z) % 4], 1,
        btVector3(x * 1.1f + y * .03f, 1 + y * 1.2f, z * 1.1f));
  }
  double rays = 0, sum = 0;
  for (int s = 0; s < steps; ++s) {
    world.stepSimulation(1 / 60.f, 1);
    for (int r = 0; r < 20; ++r) {
      btVector3 from(4, 30, 4), to(r * .5f, -2, 10 - r * .5f);
      btCollisionWorld::ClosestRayResultCallback hit(from, to);
      world.rayTest(from, to, hit);
      rays += hit.m_closestHitFraction;
    }
  }
  for (int i = 0; i < world.getNumCollisionObjects(); ++i) {
    const btVector3 &p =
        world.getCollisionObjectArray()[i]->getWorldTransform().getOrigin();
    sum += p.x() + p.y() + p.z();
  }
  printf("objects %d manifolds %d rays %.4f sum %.4f\n",
         world.getNumCollisionObjects(), dispatcher.getNumManifolds(), rays,
         sum);
}
